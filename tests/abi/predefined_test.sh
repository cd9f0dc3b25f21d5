#!/bin/bash
# Every datatype and error class of each interface's header works on Plait.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
require_commands mpicc.mpich mpicc.openmpi
cd "$scratch"

# list_names WRAPPER: writes names.inc from the wrapper's own header.
list_names() {
  echo '#include <mpi.h>' | "$1" -E -dD -x c - | grep -v WAS_REMOVED >header
  {
    sed -nE 's/^#define (MPIX?_[A-Z0-9_]+) .*\(MPI_Datatype[,)].*/DATATYPE(\1)/p' header
    grep -Eow 'MPIX?_(T_)?ERR_[A-Z_]+' header | sort -u | sed 's/.*/CLASS(&)/'
  } >names.inc
}

# expect_all_work WRAPPER [FLAG...]
expect_all_work() {
  expect_success "$@" -w -I. "$TEST_SOURCE_DIR/tests/abi/predefined.c" -o predefined
  expect_success mpirun -n 2 --bind-to none ./predefined
  expect_lines 2 '^([5-9]|1[0-9])[0-9] datatypes and [7-9][0-9] classes$'
}

# Run without Plait's mpirun, the program loads the library that it was linked to.
expect_the_original_agrees() {
  local ours
  ours=$(grep ' bytes in ' <<<"$output" | sort -u)
  expect_success ./predefined on-the-original
  expect_equal "$(grep ' bytes in ' <<<"$output" | sort -u | diff - <(echo "$ours"))" ""
}

test_standard() {
  list_names mpicc
  expect_all_work mpicc
}

test_mpich() {
  list_names mpicc.mpich
  expect_all_work mpicc.mpich
  expect_lines 1 'warning: rank . on .*: MPIX_Grequest_class_create did nothing'
  expect_the_original_agrees
}

test_openmpi() {
  list_names mpicc.openmpi
  expect_all_work mpicc.openmpi
  OMPI_MCA_ess_singleton_isolated=1 expect_the_original_agrees
}

# MPIX_BFLOAT16; MPI_T_ERR_NOT_ACCESSIBLE, MPI_ERR_ERRHANDLER, MPI_ERR_ABI, MPIX_ERR_STREAM and _TIMEOUT.
test_what_mpich_5_adds() {
  list_names mpicc.mpich
  printf '%s\n' 'DATATYPE(0x4c00024c)' CLASS\({79,80,81,106,107}\) >>names.inc
  expect_all_work mpicc.mpich
  expect_line '^0x4c00024c: 2 bytes in 2'
}

# Its short floats are among the objects, and its classes go up to 79.
test_what_openmpi_5_adds() {
  list_names mpicc.openmpi
  grep -Eo 'datatype, [1-9][0-9]*, \w+' "$TEST_SOURCE_DIR/src/api/abi/openmpi/objects.h" |
    sed -E 's/.* (\w+)/OBJECT(\1)/' >>names.inc
  printf '%s\n' CLASS\({74..79}\) >>names.inc
  expect_all_work mpicc.openmpi -L"$TEST_BUILD_DIR/lib/plait/openmpi"
  expect_line '^ompi_mpi_short_float: 2 bytes in 2, and 74 in Fortran'
  expect_line '^ompi_mpi_c_short_float_complex: 4 bytes in 4, and 75 in Fortran'
  expect_line '^ompi_mpi_cxx_sfltcplex: 4 bytes in 4, and 76 in Fortran'
}

run_tests "$@"
