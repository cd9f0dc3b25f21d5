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

test_parked_threads_wake_for_each_kind_of_request() {
  local hosts
  for hosts in h1:2 h1,h2; do
    cd "$(mktemp -d)"
    expect_success mpirun --host "$hosts" runtime_probe parked
  done
}

# expect_helpers_on CPUS MPIRUN_ARGUMENT...: for the progress thread and the bulk thread of two ranks.
expect_helpers_on() {
  cd "$(mktemp -d)"
  expect_success taskset -c 0,1 mpirun --host h1,h2 -x PLAIT_PROGRESS_THREADS=2 "${@:2}" runtime_probe helper_cpus
  expect_lines 4 "^helper on $1\$"
}

test_helpers_take_spare_cores_only_if_mpirun_set_the_mask() {
  expect_helpers_on 1 --bind-to hwthread
  expect_helpers_on 0 taskset -c 0
  expect_helpers_on 0 --bind-to none taskset -c 0
  expect_helpers_on 1 --bind-to hwthread taskset -c 1
  expect_helpers_on 0 --use-hwthread-cpus --cpu-set 0
}

run_tests "$@"
