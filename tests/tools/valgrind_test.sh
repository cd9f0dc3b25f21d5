#!/bin/bash
# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/../harness/checks.sh"
require_commands valgrind

# On a crowded host no sender would write into its receiver's memory.
memcheck=(mpirun -n 2 valgrind --quiet --leak-check=full --error-exitcode=9 "$(command -v padded)")

test_a_correct_program_is_clean() {
  local transport
  for transport in shm tcp; do
    PLAIT_TRANSPORTS=$transport expect_success "${memcheck[@]}"
    expect_equal "$output" "0 wrong"
  done
}

test_a_fault_of_the_program_still_shows() {
  expect_status 9 "${memcheck[@]}" faulty
  expect_output "depends on uninitialised value"
}

run_tests "$@"
