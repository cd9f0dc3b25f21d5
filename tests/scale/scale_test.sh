#!/usr/bin/env bash
# What large jobs and full hosts cost.
source "$(dirname "$0")/../harness/checks.sh"

# number_after TEXT: the whole part of the number that follows it in $output.
number_after() { grep -oP -- "$1\K[0-9]+" <<<"$output" | head -1; }

# A copy of the table for each of these hosts would take 44 MiB.
test_mpirun_holds_one_table_through_lost_networks() {
  require_commands ip unshare
  expect_success "$TEST_SOURCE_DIR/benchmarks/scale/measure" "$TEST_BUILD_DIR" 1000 4
  expect_output "which 249 simulated hosts have got, 32 of them after losing a network"
  expect_output "descriptors after 3 peers"
  [[ -n $TEST_SANITIZE ]] || (($(number_after 'mpirun: ') - $(number_after 'mpirun: [0-9.]+ MiB at most, ') < 10)) || fail "$output"
}

# The kernel also counts descriptors in flight against the limit, except for a privileged sender.
test_an_exchange_completes_among_more_ranks_than_descriptors() {
  local unprivileged=()
  ((EUID != 0)) || unprivileged=(setpriv "--bounding-set=-sys_admin,-sys_resource")
  expect_success mpirun -n 100 "${unprivileged[@]}" bash -c 'ulimit -n 64 && exec host_exchange'
  expect_equal "$output" "100 ranks have exchanged"
}

test_the_daemon_names_a_limit_that_is_enough() {
  expect_failure bash -c 'ulimit -n 64 && exec mpirun --bind-to none -n 40 sleep 1'
  expect_line "4 descriptors for each rank, so 40 ranks need a hard limit of [0-9]+, and it is 64"
  expect_success bash -c "ulimit -n $(number_after 'hard limit of ') && exec mpirun --bind-to none -n 40 host_exchange"
}

run_tests "$@"
