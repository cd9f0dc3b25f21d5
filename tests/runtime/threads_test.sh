#!/bin/bash
# Jobs in which several threads use the library. `make races` runs them under ThreadSanitizer.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
make_hosts 2

# expect_background_progress MPIRUN_ARGUMENT...
expect_background_progress() {
  cd "$(mktemp -d)"
  expect_success mpirun -n 2 "$@" runtime_probe overlap
}

test_transfers_and_collectives_advance_while_the_program_computes() {
  expect_background_progress
  expect_background_progress -x PLAIT_SHM_SINGLE_COPY=0 without membarrier
  expect_background_progress --host h1,h2
  expect_background_progress --host h1,h2 -x PLAIT_PROGRESS_THREADS=3
}

test_a_window_is_served_while_its_rank_computes() {
  local hosts
  for hosts in h1:2 h1,h2; do
    cd "$(mktemp -d)"
    expect_success mpirun --host "$hosts" runtime_probe busy_target
  done
}

test_threads_of_the_program() {
  expect_success mpirun --host h1:2,h2 mpi-cases --threads threads
  expect_line '^[1-9][0-9]* cases passed on 3 ranks$'
}

run_tests "$@"
