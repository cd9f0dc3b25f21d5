#!/bin/bash
# mpi_f08 and profiling tools, for programs built with Plait's, MPICH's and Open MPI's wrappers.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
require_commands gfortran mpi{cc,f90}.{mpich,openmpi}
cd "$scratch"
make_hosts 2
readonly sources=$TEST_SOURCE_DIR/tests/f08

# expect_passes PROGRAM WRAPPER FLAG...
expect_passes() {
  expect_success "${@:2}" "$sources/$1.F90" -o "$1"
  expect_success mpirun --host h1:2,h2:2 -n 3 "./$1"
  expect_lines 3 '^passed( on Plait|$)'
  expect_no_output "different size"
}

test_plait_bindings() { expect_passes bindings mpifort -DMPI_4 -DPLAIT; }
test_mpich_bindings() { expect_passes bindings mpif90.mpich -O0 -DMPI_4; }
test_openmpi_bindings() { expect_passes bindings mpif90.openmpi; }

# expect_sections_work WRAPPER FLAG...
expect_sections_work() {
  expect_passes sections "$@"
  expect_output "MPI_File_write_all wrote nothing: the buffer is an array section of 24 bytes"
}

test_plait_sections() { expect_sections_work mpifort -DPLAIT -no-pie -fno-pie; }
test_mpich_sections() { expect_sections_work mpif90.mpich -O0; }

# expect_calls_are_seen_once C_WRAPPER FORTRAN_WRAPPER FLAG...
expect_calls_are_seen_once() {
  expect_success "$1" -c "$sources/tool.c"
  expect_success "${@:2}" -ffree-line-length-none "$sources/profiled.F90" tool.o -o profiled
  expect_success mpirun -n 1 ./profiled
  expect_output "3 barriers, 3 broadcasts, 3 exchanges, 3 keys, 0 helpers"
}

test_plait_tools() {
  expect_calls_are_seen_once mpicc mpifort -DPLAIT
  expect_output "the tool saw a size of 3"
}
test_mpich_tools() { expect_calls_are_seen_once mpicc.mpich mpif90.mpich -O0; }
test_openmpi_tools() { expect_calls_are_seen_once mpicc.openmpi mpif90.openmpi; }

test_the_library_has_every_procedure_of_the_module() {
  sed -nE -e "s/.*bind\(c, name='(\w+)'.*/\1/p" -e 's/^ +(subroutine|.*function) (\w+_f08)\(.*/\L\2_/p' \
    "$TEST_BUILD_DIR/include/plait/mpi_modules.f90" | sort -u >declared
  (($(wc -l <declared) > 1100)) || fail "only $(wc -l <declared) procedures were found"
  expect_equal "$(nm -Dj --defined-only "$TEST_BUILD_DIR/lib/libmpifort_abi.so" | sort | comm -13 - declared)" ""
}

test_a_descriptor_of_intel_is_refused() {
  expect_success mpicc.mpich "$sources/intel_descriptor.c" -lmpichfort -o intel
  expect_failure mpirun -n 1 ./intel
  expect_line "rank 0 .*MPI_Send: .*Intel's, whose array descriptors Plait cannot read"
}

test_polymorphic_buffers() {
  expect_success mpif90.mpich -O0 "$sources/polymorphic.f90" -o polymorphic
  expect_success mpirun -n 1 ./polymorphic
  expect_output "1 0 2 0 3 0"
  expect_success mpifort "$sources/polymorphic.f90" -o polymorphic
  expect_failure mpirun -n 1 ./polymorphic
  expect_line "rank 0 .*MPI_Sendrecv: a buffer is polymorphic.*SELECT TYPE"
}

# The library passes on the names of an earlier release's module.
test_a_library_of_an_earlier_release() {
  mkdir earlier && cd earlier
  printf '%s\n' 'module mpi' interface 'subroutine MPI_Sizeof(x, size, ierror) bind(c, name="mpi_sizeof_descriptor")' \
    'type(*) :: x(..)' 'integer :: size, ierror' end 'end interface' end 'module library' 'use mpi' end >library.f90
  expect_success gfortran -fsyntax-only library.f90
  rm mpi.mod
  printf '%s\n' 'use library' 'use mpi' 'call MPI_Sizeof(1d0, n, ierror)' 'print "(i0)", n' end >user.f90
  expect_success mpifort user.f90 -o user
  expect_equal "$(./user)" 8
}

test_modules_for_a_second_compiler() {
  mkdir -p tree/{bin,lib,include/plait}
  cp "$TEST_BUILD_DIR"/bin/{mpifort,plait-fortran-modules} tree/bin
  ln -s "$TEST_BUILD_DIR"/lib/libmpi{,fort}_abi.so* tree/lib
  cp "$TEST_BUILD_DIR/include/mpif.h" tree/include
  cp "$TEST_BUILD_DIR/include/plait/mpi_modules.f90" tree/include/plait
  echo "of another compiler" >tree/include/mpi_f08.mod
  ln -s "$(command -v gfortran)" second
  expect_failure tree/bin/plait-fortran-modules third
  expect_output "no compiler named third"
  expect_success tree/bin/plait-fortran-modules ./second
  printf 'use mpi_f08_ext\ncall MPI_Init()\ncall MPI_Finalize()\nend\n' >short.f90
  expect_success tree/bin/mpifort -fc=./second short.f90 -o short
  expect_success mpirun -n 1 ./short
}

run_tests "$@"
