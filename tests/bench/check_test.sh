#!/bin/bash
# `plait-bench check` on test hosts, with and without faults.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"

# Speeds on a busy machine scatter, so only limits that shaping enforces may judge them.
check=(plait-bench check --no-progress --size 1M --tolerance 1e6)
quick_check=("${check[@]}" --time 0.005)

test_every_pair_and_rail_is_listed() { at_some_scale every_pair_and_rail_is_listed; }

every_pair_and_rail_is_listed() {
  make_hosts 3 --rails 2
  expect_success mpirun --host h1:2,h2,h3:2 -n 5 "${check[@]}" --time "$((5 * scale))e-3"
  expect_lines 6 '^h[123] +h[123] +all +[.0-9]+ +[.0-9]+ +ok$'
  expect_lines 6 '^h[123] +h[123] +tcp +rail1 .* ok$'
  expect_lines 6 '^h[123] +h[123] +tcp +rail2 .* ok$'
  expect_output "All 6 paths are sound."
}

test_one_host_has_nothing_to_check() {
  expect_success mpirun -n 2 "${quick_check[@]}"
  expect_output "no path to check"
}

test_slow_path_is_marked() {
  make_hosts 2
  shape_rail 1 400mbit
  expect_status 1 mpirun --host h1,h2 -n 2 "${quick_check[@]}" --min-bandwidth 200 --format csv
  expect_lines 2 '^"h[12]","h[12]","","all",.*,"SLOW: under 200 MB/s"$'
}

test_missing_rail_is_marked() { at_some_scale missing_rail_is_marked; }

missing_rail_is_marked() {
  make_hosts 3 --rails 2
  cut_rail_silently h3 2
  expect_status 1 mpirun --host h1,h2,h3 -n 3 "${check[@]}" --time "$((5 * scale))e-3"
  expect_lines 4 "MISSING RAIL: others have 2"
  expect_output "Look at h3 first"
}

test_rail_that_no_pair_has_is_marked() {
  make_hosts 2 --rails 2
  cut_rail_silently h2 2
  expect_status 1 mpirun --host h1,h2 "${quick_check[@]}"
  expect_lines 2 '^h[12] +h[12] +tcp +rail2 .* NO ANSWER: .*PLAIT_TCP_INTERFACES=\^rail2$'
  PLAIT_TCP_INTERFACES=^rail2 expect_success mpirun --host h1,h2 "${quick_check[@]}"
}

test_unreachable_pair_spares_the_others() { at_some_scale unreachable_pair_spares_the_others; }

unreachable_pair_spares_the_others() {
  make_hosts 4
  drop_arrivals h2 1 ip saddr 10.1.0.3
  PLAIT_CONNECT_TIMEOUT=$((3 * scale)) \
    expect_status 1 mpirun --host h1,h2,h3,h4 -n 4 "${quick_check[@]}"
  expect_line '^h2 +h3 .*UNREACHABLE: .*10\.1\.0\.3'
  expect_line '^h3 +h2 .*UNREACHABLE: .*10\.1\.0\.2'
  expect_lines 10 ' all .* ok$'
}

test_host_that_rank_0_cannot_reach() { at_some_scale host_that_rank_0_cannot_reach; }

host_that_rank_0_cannot_reach() {
  make_hosts 3
  drop_arrivals h3 1 ip saddr != 10.1.0.254
  PLAIT_CONNECT_TIMEOUT=$((3 * scale)) \
    expect_status 1 mpirun --host h1,h2,h3 -n 3 "${quick_check[@]}"
  expect_line '^h1 +rank 2 .*UNREACHABLE: .*10\.1\.0\.3'
  expect_lines 2 ' all .* ok$'
}

run_tests "$@"
