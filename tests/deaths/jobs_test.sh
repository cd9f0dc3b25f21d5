#!/bin/bash
# Real jobs that outlive ranks which are killed, and a host that is cut off.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
cd "$scratch"

# Each loses one rank.
readonly deadly_cases=(atomics lock file collectives messages wildcards intercommunicator unnoticed)

# survives_all MPIRUN_OPTION...
survives_all() {
  expect_success mpirun --with-ft ulfm --oversubscribe -n 11 "$@" survivor revocation "${deadly_cases[@]}"
  expect_output "3 are left, and MPIX_FT is 1"
  expect_lines 0 "warning.*(rail|reach|slower)"
}

test_on_shared_memory() { survives_all; }
test_on_tcp() { survives_all -x PLAIT_TRANSPORTS=tcp; }

test_with_threads_on_two_hosts() {
  make_hosts 2 --rails 2
  expect_success mpirun --with-ft ulfm --host h1:3,h2:3 survivor threads collectives atomics
  expect_output "3 are left"
  expect_lines 0 "warning.*(rail|reach|slower)"
}

# Ranks die while the domain of an earlier spawn is being taken down. In the end no rank of the first job is left.
test_with_replacements() {
  expect_success mpirun --with-ft ulfm --oversubscribe -n 3 -x PLAIT_TRANSPORTS=tcp survivor \
    spawn collectives spawn wildcards spawn collectives spawn messages spawn collectives spawn lock
  expect_output "3 are left"
}

test_calls_that_fail_on_some_ranks_alone() {
  expect_success mpirun --with-ft ulfm --oversubscribe -n 4 -x PLAIT_CONNECT_TIMEOUT=1 survivor overtaken group
  expect_output "3 are left"
}

test_without_the_flag() {
  expect_success mpirun --oversubscribe -n 3 survivor revocation
  expect_output "3 are left, and MPIX_FT is 0"
  expect_failure mpirun --oversubscribe -n 3 survivor messages
  expect_no_output "are left"
}

# The link gives up long before mpirun does. No survivor may go on until the lost ranks have stopped.
outlive_a_cut_host() {
  local log=$scratch/cut.log job
  make_hosts 2
  : >"$log"
  PLAIT_HOST_TIMEOUT=$scale PLAIT_RECONNECT_TIMEOUT=0.2 timeout 100 \
    mpirun --with-ft ulfm --host h1:2,h2:2 survivor waiting >"$log" 2>&1 &
  job=$!
  wait_until 60 grep -q "at work" "$log"
  cut_rail_loudly h2 1
  wait "$job" || fail "the job failed: $(<"$log")"
  output=$(<"$log")
  expect_output "2 are left"
  if processes_on h2 | xargs -r ps -o comm= -p | grep -q survivor; then fail "a rank on h2 still runs"; fi
}

test_a_host_that_is_cut_off() { at_some_scale outlive_a_cut_host; }

run_tests "$@"
