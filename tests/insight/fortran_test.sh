#!/bin/bash
# The profile's call sites, past the frames of the Fortran bindings.
# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/../harness/checks.sh"

test_calls_are_counted_by_site() {
  expect_success mpifort -g "$TEST_SOURCE_DIR/tests/insight/sites.f90" -o fortran_sites
  expect_success mpirun --profile -n 2 ./fortran_sites
  expect_line ' 200  MPI_Barrier from MAIN__ at sites.f90:12$'
  expect_line ' 50  MPI_Barrier from through_f08_ at sites.f90:4$'
  expect_line ' 20  MPI_Allreduce from MAIN__ at sites.f90:14$'
}

run_tests "$@"
