#!/bin/bash
# Spawn, ports, sessions and fault tolerance, for programs built with Plait's, MPICH's and Open MPI's wrappers.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
require_commands mpifort mpicc.mpich mpicc.openmpi mpif90.mpich mpif90.openmpi
cd "$scratch"
readonly sources=$TEST_SOURCE_DIR/tests/abi libraries=$TEST_BUILD_DIR/lib/plait

# Debian's releases lack some of the calls and constants, which Plait's libraries and these flags supply.
readonly mpich_fortran=(-DMPIX_ERR_{PROC_FAILED=101,REVOKED=103} -DMPI_SESSION_NULL=$((0x38000000))
  "$libraries/mpich/libmpifort.so.12")
readonly openmpi_5=(-DMPIX_ERR_{PROC_FAILED=75,PROC_FAILED_PENDING=76,REVOKED=77} -DMPIX_FT=12
  -L"$libraries/openmpi")

# expect_c_passes WRAPPER FLAG...
expect_c_passes() {
  expect_success "$1" "$sources/failure_codes.c" "${@:2}" -o codes
  expect_success mpirun --with-ft ulfm -n 2 ./codes
  expect_line '^passed$'
}

# expect_fortran_passes WRAPPER FLAG...
expect_fortran_passes() {
  expect_success "$1" "$sources/processes.F90" "${@:2}" -o processes
  expect_success mpirun --with-ft ulfm --oversubscribe -n 3 ./processes
  expect_lines 2 '^passed on Plait'
  expect_no_output FAILED
}

test_plait_in_c() { expect_c_passes mpicc -include mpi-ext.h; }
test_mpich_in_c() { expect_c_passes mpicc.mpich; }
test_openmpi_in_c() { expect_c_passes mpicc.openmpi "${openmpi_5[@]}"; }

test_plait_in_fortran() { expect_fortran_passes mpifort -DUSE_MODULE; }
test_mpich_in_fortran() { expect_fortran_passes mpif90.mpich -fallow-argument-mismatch "${mpich_fortran[@]}"; }

test_openmpi_in_fortran() {
  expect_fortran_passes mpif90.openmpi -fallow-argument-mismatch "${openmpi_5[@]}" -DMPI_SESSION_NULL=0
}

test_the_fortran_header_of_extensions() {
  printf '      %s\n' "implicit none" "include 'mpif.h'" "include 'mpif-ext.h'" "print *, MPIX_ERR_REVOKED, MPIX_FT" end >old.f
  expect_success mpifort -fsyntax-only old.f
}

run_tests "$@"
