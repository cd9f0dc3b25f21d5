#!/bin/bash
# How a job uses its rails and threads. Exact shares depend on timing, and are tested in the simulator.
# shellcheck source=tests/rails/traffic.sh
source "$(dirname "$0")/traffic.sh"

# await_striping: until each host has sent a further MiB on each rail.
await_striping() {
  local host
  for host in h1 h2; do await_use "$host" 1 && await_use "$host" 2; done
}

test_equal_rails_both_carry_data() {
  make_hosts 2 --rails 2
  shape_rail 1 100mbit
  shape_rail 2 100mbit
  start_traffic
  await_striping
  await_rounds 5
  await_striping
  stop_traffic
  expect_no_warning
}

test_unequal_rails_both_carry_data_through_a_change_of_rates() {
  make_hosts 2 --rails 2
  shape_rail 1 200mbit
  shape_rail 2 50mbit
  start_traffic
  await_striping
  shape_rail 1 50mbit
  shape_rail 2 200mbit
  await_rounds 5
  await_striping
  stop_traffic
  expect_no_warning
}

# No rank has more than one peer on the other host, so only what they share can spread them.
test_small_messages_of_two_pairs_take_both_rails() {
  make_hosts 2 --rails 2
  shape_rail 1 200mbit
  shape_rail 2 200mbit
  places=h1:2,h2:2 start_traffic -1 4000
  wait_until 120 has_sent h1 1 $((8 << 20))
  wait_until 120 has_sent h1 2 $((8 << 20))
  stop_traffic
  expect_no_warning
}

test_bulk_threads_share_the_work() {
  make_hosts 2 --rails 2
  shape_rail 1 200mbit
  shape_rail 2 200mbit
  PLAIT_PROGRESS_THREADS=5 start_traffic
  await_striping
  await_rounds 20
  stop_traffic
  expect_lines 2 "rank 0: tcp bulk thread [01] sent [0-9]{7,} bytes and received 0 bytes"
  expect_lines 2 "rank 0: tcp bulk thread [23] sent 0 bytes and received [0-9]{7,} bytes"
}

# Sets $output to a line for each thread of rank 0: its name and its processors.
list_threads() { output=$(awk '/^Name:/ { name = $2 } /^Cpus_allowed_list:/ { print name, $2 }' \
  "/proc/$(<"$control/pid.0")"/task/*/status); }

test_threads_take_the_spare_cores() {
  (($(nproc) > 1)) || skip "there is no spare core"
  make_hosts 2
  start_traffic
  await_rounds 3
  list_threads
  local own=${output%%$'\n'*}
  expect_line "^plait "
  expect_lines 0 "^plait ${own#* }\$"
  stop_traffic
}

test_no_thread_starts_if_none_is_wanted() {
  make_hosts 2
  PLAIT_PROGRESS_THREADS=0 start_traffic
  await_rounds 3
  list_threads
  expect_lines 1 .
  stop_traffic
}

test_several_ranks_on_several_hosts() {
  make_hosts 3 --rails 2
  places=h1:2,h2:1,h3:2 run_traffic 4
}

run_tests_side_by_side "$@"
