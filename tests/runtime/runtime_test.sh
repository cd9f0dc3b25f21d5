#!/bin/bash
# How ranks choose transports, make progress, and get by in containers.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
make_hosts 2

expect_scene() {
  cd "$(mktemp -d)"
  expect_success mpirun -n 2 "${@:2}" runtime_probe "$1"
}

# expect_cases_pass WRAPPER...
expect_cases_pass() {
  expect_success mpirun -n 2 "$@" mpi-cases point_to_point collectives/bcast reductions/allreduce
  expect_output "cases passed"
}

test_a_burst_leaves_with_no_further_call() {
  expect_scene burst --host h1,h2
  expect_scene burst --host h1,h2 -x PLAIT_PROGRESS_THREADS=0
}

test_unexpected_messages_take_bounded_memory() {
  local hosts
  for hosts in h1:2 h1,h2; do
    expect_scene flood --host "$hosts"
    [[ $TEST_SANITIZE ]] || ((${output//[^0-9]/} < 64)) || fail "$output"
  done
}

test_a_flood_of_puts_takes_bounded_memory() {
  local hosts
  for hosts in h1:2 h1,h2; do
    expect_scene window_flood --host "$hosts"
    [[ $TEST_SANITIZE ]] || expect_lines 2 '^grew by [0-9] MiB'
  done
}

test_an_idle_window_lets_its_rank_sleep() {
  local hosts
  for hosts in h1:2 h1,h2; do
    expect_scene idle_window --host "$hosts"
    expect_lines 2 '^woke [0-9]{1,2} times'
  done
}

test_a_rank_starts_small() {
  expect_success mpirun --host h1:4,h2:4 plait-bench memory --format csv
  [[ $TEST_SANITIZE ]] || expect_line '^memory,.*,[0-9]\.[0-9]+,'
}

test_the_list_of_transports() {
  export PLAIT_VERBOSE=1
  expect_scene burst
  expect_lines 1 'Plait [0-9.]+; ranks: 2; hosts: 1; transports: shm'
  expect_line 'rail shm'
  PLAIT_TRANSPORTS=^shm expect_scene burst
  expect_line 'transports: tcp$'
  PLAIT_TRANSPORTS=tcp,shm expect_scene burst
  expect_line 'rail tcp'
  expect_no_output 'rail shm'
}

test_a_list_that_leaves_no_way_is_explained() {
  PLAIT_TRANSPORTS=shm expect_failure mpirun --host h1,h2 runtime_probe burst
  expect_line 'rank . on h.: cannot reach rank . on h.*no transport runs at both ends'
  expect_output PLAIT_TRANSPORTS
  PLAIT_TRANSPORTS=tpc expect_failure mpirun -n 2 runtime_probe burst
  expect_line 'tpc.*tcp'
}

test_a_misspelt_setting_gets_one_warning() {
  PLAIT_VERBOS=1 expect_scene burst
  expect_lines 1 'PLAIT_VERBOS .*PLAIT_VERBOSE'
}

test_denied_system_calls() {
  local calls
  for calls in process_vm_readv,process_vm_writev process_vm_writev membarrier; do
    expect_cases_pass without "$calls"
    expect_no_output warning
  done
  expect_cases_pass without memfd_create
  expect_lines 1 'warning.*the shm transport cannot start.*going on with tcp'
}

test_a_low_limit_on_file_sizes() {
  ulimit -f 1000
  expect_cases_pass
  expect_success mpirun -n 2 mpi-cases limits/busy_communicators_share_bounded_memory
  expect_line 'warning.*ulimit -f'
  PLAIT_TRANSPORTS=shm expect_cases_pass
  cd "$(mktemp -d)"
  expect_failure mpirun -n 2 runtime_probe busy_target
  expect_line 'MPI_Win_allocate failed: rank 0, on head, .*ulimit -f.*MPI_ERR_NO_MEM'
}

test_a_read_only_or_tiny_dev_shm() {
  local options
  for options in ro rw,size=4k; do
    on h1 mount -o "remount,$options" /dev/shm
    PLAIT_VERBOSE=1 expect_cases_pass --host h1:2
    expect_line 'rail shm'
  done
  on h1 mount -o remount,size=64m /dev/shm
}

leftovers() { on h2 bash -c "find /dev/shm $TMPDIR -mindepth 1; ipcs -m; cat /proc/net/unix"; }
ranks_are_ready() { (($(grep -c ready "$scratch/log") == 3)); }

test_nothing_is_left_after_sigkill() {
  local before
  before=$(leftovers)
  (on h2 mpirun -n 3 runtime_probe linger &>"$scratch/log" &)
  wait_until 30 ranks_are_ready
  kill_host h2
  wait_until 10 host_is_idle h2
  expect_equal "$(leftovers)" "$before"
}

# Sets `by_rank` to the bytes of rank 0's checked transfers that its bulk thread did not send.
send_large_messages() {
  PLAIT_VERBOSE=2 expect_success taskset -c 0,1 mpirun --host h1,h2 "$@" plait-bench duplex:64M --time 0.1
  [[ $output =~ "rank 0: tcp bulk thread 0 sent "([0-9]{7,}) ]] || fail "$output"
  local by_thread=${BASH_REMATCH[1]}
  [[ $output =~ "to rank 1: sent "([0-9]+) ]] || fail "$output"
  by_rank=$((BASH_REMATCH[1] - by_thread))
}

test_a_rank_tries_without_its_bulk_thread_unless_it_was_asked_for() {
  send_large_messages
  ((by_rank > 4 << 20)) || fail "$output"
  send_large_messages -x PLAIT_PROGRESS_THREADS=2
  ((by_rank < 4 << 20)) || fail "$output"
}

run_tests "$@"
