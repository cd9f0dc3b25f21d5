#!/bin/bash
# No exception leaves an MPI function, except one that the program's own error handler throws.
# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/../harness/checks.sh"
require_commands mpifort

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
readonly program=$scratch/exceptions
expect_success mpicxx "$TEST_SOURCE_DIR/tests/abi/exceptions.cpp" -lmpifort_abi -o "$program"

# expect_scene SCENE OUTPUT
expect_scene() {
  expect_success mpirun -n 1 "$program" "$1"
  expect_equal "$output" "$2"
}

# MPI_Session_init has a handler of its own.
test_errors_are_reported_without_memory() { expect_scene no_memory "4 shortages, 3 handled, then 0"; }
test_a_callback_that_throws_fails_its_call() { expect_scene throwing_callback "failed 1, 1 handled, then 0"; }
test_a_handler_may_throw_to_its_own_program() { expect_scene throwing_handler "caught its own code: 1"; }

test_a_job_ends_without_memory() {
  expect_status 1 mpirun -n 1 "$program" fatal
  expect_output "MPI_Send failed"
  expect_status 42 mpirun -n 1 "$program" abort
  expect_output "MPI_Abort"
}

run_tests "$@"
