#!/bin/bash
# Checked traffic through faults of the network, and through peers that only look dead.
# shellcheck source=tests/rails/traffic.sh
source "$(dirname "$0")/traffic.sh"

# start_on RAILS: slow ones, so that chunks are in flight at every fault, and the tests leave the cores idle.
start_on() {
  local rail
  make_hosts 2 --rails "$1"
  for ((rail = 1; rail <= $1; rail++)); do shape_rail "$rail" 50mbit; done
  start_traffic
  for ((rail = 1; rail <= $1; rail++)); do await_use h1 "$rail"; done
}

# survives_and_returns FAULT RAIL: mpirun's own connection, on rail 1, may have to sit the fault out.
survives_and_returns() {
  start_on 2
  "$1" h2 "$2"
  await_log "warning.*rail$2"
  await_rounds 3
  restore_rail h2 "$2"
  await_use h1 "$2"
  await_use h2 "$2"
  stop_traffic
  expect_lines 1 "warning.*rail$2 10.$2.0.1 -> 10.$2.0.2"
  expect_lines 0 "warning.*rail$((3 - $2))"
}

test_link_down_on_the_first_rail() { survives_and_returns cut_rail_loudly 1; }
test_link_down_on_the_second_rail() { survives_and_returns cut_rail_loudly 2; }
test_silent_cut_of_the_first_rail() { survives_and_returns cut_rail_silently 1; }
test_silence_in_one_direction() { survives_and_returns drop_arrivals 2; }

test_a_rail_that_drops_only_large_packets() {
  start_on 2
  drop_arrivals h2 2 'meta length > 1000'
  await_log "warning.*rail2.*keeps failing.*MTU"
  await_rounds 2
  restore_rail h2 2
  await_use h1 2
  stop_traffic
  expect_lines 1 "keeps failing"
}

test_one_percent_loss_is_not_death() {
  start_on 2
  lose_packets h1 1 1 && lose_packets h2 1 1 && lose_packets h1 2 1 && lose_packets h2 2 1
  await_rounds 12
  stop_traffic
  expect_no_warning
}

test_flapping() {
  local pause rail=1
  start_on 2
  for pause in 0.1 2.5 0.5 2.5 1.2; do
    rail=$((3 - rail))
    cut_rail_silently h2 "$rail"
    sleep "$pause"
    restore_rail h2 "$rail"
  done
  await_use h1 1
  await_use h1 2
  stop_traffic
}

test_reset_connections_are_reopened() {
  start_on 1
  for _ in 1 2 3; do
    reset_connections h2 1
    wait_until 120 rank_0_has_no_connection
    restore_rail h2 1
    await_rounds 1
  done
  stop_traffic
  expect_line "warning.*rail1"
}

rank_0_has_no_connection() { [[ -z $(on h1 ss -Htn state established dst 10.1.0.2) ]]; }

test_the_last_rail_may_return() {
  start_on 1
  drop_arrivals h2 1 ip saddr 10.1.0.1
  await_log "warning.*rail1"
  restore_rail h2 1
  await_rounds 2
  stop_traffic
}

test_with_no_rail_left_the_job_fails_and_names_both_hosts() {
  PLAIT_RECONNECT_TIMEOUT=1 start_on 2
  drop_arrivals h2 1 ip saddr 10.1.0.1
  cut_rail_loudly h1 2
  await_job
  ((status != 0 && status != 124)) || fail "the job exited with $status"
  expect_line "(h1.*h2|h2.*h1).*PLAIT_RECONNECT_TIMEOUT"
}

test_a_last_rail_that_connects_but_carries_nothing_fails_the_job() {
  PLAIT_RECONNECT_TIMEOUT=4 start_on 1
  drop_arrivals h2 1 ip saddr 10.1.0.1 'meta length > 1000'
  await_job
  ((status != 0 && status != 124)) || fail "the job exited with $status"
  expect_line "no working rail came back"
}

test_a_stopped_peer_outlasts_the_time_for_reconnecting() { at_some_scale reconnect_to_a_stopped_peer; }

reconnect_to_a_stopped_peer() {
  PLAIT_RECONNECT_TIMEOUT=$((4 * scale)) start_on 1
  kill -STOP "$(<"$control/pid.1")"
  reset_connections h2 1
  await_log "no rail is left"
  restore_rail h2 1
  sleep $((4 * scale + 2))
  kill -CONT "$(<"$control/pid.1")"
  await_rounds 2
  stop_traffic
}

# The kernel's persist timer runs while the peer's buffer is full.
stops_with_full_buffers() {
  kill -STOP "$(<"$control/pid.1")"
  sleep 0.5
  [[ $(on h1 ss -Htno) != *persist* ]] || return 0
  kill -CONT "$(<"$control/pid.1")"
  return 1
}

test_a_socket_buffer_smaller_than_a_batch_is_no_stall() {
  make_hosts 2
  on h2 sh -c 'echo 4096 65536 65536 >/proc/sys/net/ipv4/tcp_rmem'
  run_traffic 4
}

test_a_stopped_peer_is_not_dead() {
  make_hosts 2 --rails 2
  on h2 sh -c 'echo 4096 16384 16384 >/proc/sys/net/ipv4/tcp_rmem'
  shape_rail 1 50mbit && shape_rail 2 50mbit
  PLAIT_RECONNECT_TIMEOUT=1 start_traffic
  await_rounds 2
  wait_until 120 stops_with_full_buffers
  sleep 7
  kill -CONT "$(<"$control/pid.1")"
  await_rounds 2
  stop_traffic
  expect_no_warning
}

test_a_cut_is_noticed_while_the_peer_computes() {
  PLAIT_PROGRESS_THREADS=0 start_on 2
  touch "$control/rest"
  wait_until 120 test -e "$control/resting"
  cut_rail_silently h2 2
  await_log "warning.*rail2"
  rm "$control/rest"
  await_rounds 2
  stop_traffic
  expect_lines 0 "warning.*rail1"
}

test_the_job_ends_although_a_rail_has_just_died() {
  start_on 2
  touch "$control/stop"
  cut_rail_silently h2 2
  expect_checked
}

test_the_job_ends_although_the_rail_of_mpirun_never_returns() {
  start_on 2
  cut_rail_silently h2 1
  await_rounds 3
  stop_traffic
}

run_tests_side_by_side "$@"
