#!/bin/bash
# Fortran programs built with Plait's, MPICH's and Open MPI's wrappers all run on Plait.
# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/../harness/checks.sh"
require_commands gfortran mpif90.mpich mpif90.openmpi

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
readonly sources=$TEST_SOURCE_DIR/tests/abi

# expect_bindings_work WRAPPER FLAG...
expect_bindings_work() {
  expect_success "$@" "$sources/bindings.F90" -o bindings
  expect_success mpirun -n 3 ./bindings
  expect_lines 3 '^passed on Plait'
  expect_success "$@" "$sources/files.F90" -o files
  expect_success mpirun -n 3 ./files
  expect_lines 3 '^passed on Plait'
}

expect_wrapper_works() {
  expect_bindings_work "$1" -DUSE_MODULE
  expect_bindings_work "$1" -fallow-argument-mismatch
  expect_success "$1" -no-pie "$sources/fixed_form.f" -o old
  expect_success env PLAIT_VERBOSE=1 mpirun -n 1 ./old
  expect_output "extent 40, attribute -5"
  expect_output Plait
}

test_plait() { expect_wrapper_works mpifort; }
test_mpich() { expect_wrapper_works mpif90.mpich; }
test_openmpi() { expect_wrapper_works mpif90.openmpi; }

test_the_module_catches_a_missing_argument() {
  printf 'use mpi\ncall MPI_Barrier(MPI_COMM_WORLD)\nend\n' >wrong.f90
  expect_failure mpifort -fsyntax-only wrong.f90
  expect_output ierror
}

run_tests "$@"
