#!/bin/bash
# The test hosts behave as the other tests assume.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/hosts.sh"

# answers FROM ADDRESS: nothing listens there, so a refusal proves that packets pass both ways.
answers() { [[ $(on "$1" env LC_ALL=C timeout "${patience:-10}" bash -c ": </dev/tcp/$2/9" 2>&1) == *refused* ]]; }
expect_path() { wait_until 60 answers "$@"; }
expect_no_path() { ! patience=0.3 answers "$@" || fail "$1 reaches $2"; }

test_hosts_are_apart() {
  make_hosts 2
  on h1 touch /dev/shm/mark
  expect_failure on h2 test -e /dev/shm/mark
  expect_equal "$(on h2 hostname) $(hostname)" "h2 head"
  expect_equal "$(on h1 ip route show default)$(ip route show default)" ""
  expect_path h1 h2
  expect_path head h1
}

test_ssh_stand_in() {
  make_hosts 2
  # shellcheck disable=SC2016
  expect_equal "$(LOCAL=1 on h1 "$PLAIT_SSH" -x -o BatchMode=yes root@h2 'echo $(hostname)' '${LOCAL:-bare}')" "h2 bare"
  expect_status 255 "$PLAIT_SSH" h3 true
}

test_faults_and_repair() {
  make_hosts 2 --rails 2 --family both
  shape_rail 2 1gbit
  local fault
  for fault in "cut_rail_loudly h2 2" "cut_rail_silently h2 2" "lose_packets h2 2 100"; do
    $fault
    expect_no_path h1 10.2.0.2
    expect_path h1 10.1.0.2
    restore_rail h2 2
    expect_path h1 10.2.0.2
    expect_path h1 fd00:2::2
  done
}

test_one_subnet() {
  make_hosts 2 --rails 2 --one-subnet
  expect_path h1 10.1.1.2
}

test_many_hosts() {
  make_hosts 12 --family 6
  expect_path h3 h12
}

test_pinning_and_killing() {
  make_hosts 1
  pin_hosts
  expect_equal "$(on h1 nproc)" 1
  on h1 sh -c 'sleep 987 >/dev/null &'
  ! host_is_idle h1 || fail "the process is not seen"
  kill_host h1
  wait_until 60 host_is_idle h1
}

run_tests "$@"
