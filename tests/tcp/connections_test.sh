#!/bin/bash
# What many ranks on each host cost the network, and jobs with more peers than descriptors.
# shellcheck source=tests/rails/traffic.sh
source "$(dirname "$0")/../rails/traffic.sh"

readonly large=12000 # words, which go as chunks

# start_dense RANKS_ON_EACH_HOST WORDS
start_dense() { program=dense_exchange places=h1:$1,h2:$1 start_traffic "$2"; }

come_to_rest() {
  touch "$control/rest"
  wait_until 120 test -e "$control/resting"
}

packets_sent() { on "$1" sh -c 'cat /sys/class/net/rail*/statistics/tx_packets' | awk '{ sum += $1 } END { print sum }'; }

# A busy machine only makes this easier.
sends_under_200_packets_in_2_seconds() {
  local before
  before=$(packets_sent h1)
  sleep 2
  (($(packets_sent h1) - before < 200))
}

test_an_idle_host_sends_little_and_survives_a_cut() {
  make_hosts 2 --rails 2
  start_dense 12 100
  come_to_rest
  wait_until 20 sends_under_200_packets_in_2_seconds
  cut_rail_silently h2 2
  await_log "warning.*rail2"
  wait_until 20 sends_under_200_packets_in_2_seconds
  rm "$control/rest"
  await_rounds 2
  stop_traffic
  expect_lines 0 "warning.*rail1"
}

test_a_cut_is_noticed_while_the_first_ranks_of_a_host_are_stopped() {
  make_hosts 2 --rails 2
  start_dense 3 100
  come_to_rest
  kill -STOP "$(<"$control/pid.0")" "$(<"$control/pid.1")"
  cut_rail_silently h2 2
  await_log "rank 2 .*rail2"
  kill -CONT "$(<"$control/pid.0")" "$(<"$control/pid.1")"
  rm "$control/rest"
  await_rounds 2
  stop_traffic
  expect_lines 0 "warning.*rail1"
}

test_a_rank_that_only_waits_learns_that_its_last_rail_is_gone() {
  make_hosts 2
  PLAIT_RECONNECT_TIMEOUT=1 start_dense 1 1
  come_to_rest
  kill -STOP "$(<"$control/pid.0")"
  drop_arrivals h2 1 ip saddr 10.1.0.1
  await_job
  ((status != 0 && status != 124)) || fail "the job exited with $status"
  expect_line "rank 1 .*no working rail came back"
}

# Bridges that lead nowhere make a host expect as many paths as in a large job, and so probe idle ones rarely.
test_the_last_rail_returns_in_time_however_many_paths_there_are() {
  local host bridge
  make_hosts 2
  for host in h1 h2; do
    for ((bridge = 1; bridge <= 250; bridge++)); do
      echo "link add name b$bridge up type bridge"
      echo "address add 172.16.$bridge.1/24 dev b$bridge"
    done | on "$host" ip -batch -
  done
  PLAIT_RECONNECT_TIMEOUT=10 start_dense 1 1
  await_rounds 1
  drop_arrivals h2 1 ip saddr 10.1.0.1
  await_log "no rail is left"
  sleep 3 # until the probes that found the cut have been given up
  restore_rail h2 1
  await_rounds 2
  stop_traffic
}

test_a_congested_link_is_not_dead() {
  local host
  make_hosts 2
  for host in h1 h2; do on "$host" tc qdisc replace dev rail1 root tbf rate 40mbit burst 16kb limit 32kb; done
  start_dense 8 "$large"
  await_rounds 1
  stop_traffic
  expect_no_warning
}

test_a_dense_exchange_with_more_peers_than_descriptors() {
  make_hosts 2 --rails 2
  PLAIT_TRANSPORTS=tcp expect_success mpirun --host h1:12,h2:12 bash -c "ulimit -n 40; exec dense_exchange - $large"
  expect_no_warning
}

test_a_program_that_holds_most_descriptors_itself() {
  make_hosts 2
  # shellcheck disable=SC2016
  PLAIT_TRANSPORTS=tcp expect_success mpirun --host h1:12,h2:12 bash -c 'ulimit -n 128
    for ((file = 0; file < 95; file++)); do exec {held}</dev/null; done
    exec dense_exchange - 100'
  expect_no_warning
}

run_tests_side_by_side "$@"
