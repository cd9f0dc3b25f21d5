#!/bin/bash
# Single faults of a rank or its network, and what the program then sees.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
make_hosts 2 --rails 2

# expect_scene SCENE: on one host, and on two.
expect_scene() {
  local places
  for places in h1:2 h1,h2; do
    cd "$(mktemp -d)"
    expect_success mpirun --host "$places" fault_scenes "$1"
    (($# == 1)) || expect_line "$2"
  done
}

test_a_failed_receive_leaves_its_buffer_alone() { expect_scene out_of_descriptors 'MPI_Recv gave: .*ulimit -n'; }

test_freed_requests_arrive_by_finalize() {
  expect_scene freed_small
  expect_scene freed_large
}

test_a_send_to_a_rank_in_finalize_can_be_cancelled() { expect_scene cancel_at_finalize; }
test_a_freed_communicator_keeps_its_handler() { expect_scene freed_communicator 'MPI_Wait gave: .*holds only'; }

test_a_low_soft_limit_on_descriptors_is_raised() {
  ulimit -Sn 100
  expect_success mpirun -n 2 fault_scenes descriptor_limit
}

# A sanitizer's own allocator cannot run out of address space.
[[ $TEST_SANITIZE ]] || test_the_reserve_holds_messages_when_memory_is_gone() { expect_scene out_of_memory; }

# cut_under SCENE: the ranks use rail 2 alone, so mpirun stays in touch with both.
cut_under() {
  cd "$(mktemp -d)"
  restore_rail h2 2
  (wait_until 120 test -e ready.0 -a -e ready.1 && cut_rail_loudly h2 2) &
  PLAIT_TCP_INTERFACES=rail2 PLAIT_RECONNECT_TIMEOUT=1 capture mpirun --host h1,h2 fault_scenes "$1"
  wait
  restore_rail h2 2
}

test_a_lost_peer_goes_to_the_handler_of_the_communicator_in_use() {
  local scene call
  for scene in lost_peer lost_only_source; do
    cut_under "$scene"
    ((status == 0)) || fail "$output"
    for call in Recv Probe Barrier; do expect_line "^rank 0: MPI_$call gave: .*cannot reach rank 1 on h2"; done
  done
}

test_a_lost_peer_ends_the_job_if_that_handler_is_fatal() {
  cut_under lost_peer_fatally
  ((status != 0)) || fail "$output"
  expect_line 'error: rank . on h.: MPI_Recv failed: cannot reach rank'
}

run_tests "$@"
