# shellcheck shell=bash
# Runs checked traffic on test hosts. Also brings in the harness.

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "${BASH_SOURCE[0]}")/../harness/hosts.sh"

# start_traffic [ARGUMENT]: $program (rail_traffic) on $places (h1,h2), in the background. Files in $control
# steer it.
start_traffic() {
  control=$(mktemp -d)
  : >"$control/rounds"
  PLAIT_VERBOSE=2 timeout "${job_limit:-400}" \
    mpirun --host "${places:-h1,h2}" "${program:-rail_traffic}" "$control" "$@" &>"$control/log" &
  job=$!
}

await_job() {
  status=0
  wait "$job" || status=$?
  output=$(<"$control/log")
}

expect_checked() {
  await_job
  ((status == 0)) || fail "the job exited with $status:"$'\n'"$output"
  expect_line '^checked [0-9]+ rounds'
}

stop_traffic() {
  touch "$control/stop"
  expect_checked
}

# run_traffic [ROUNDS]: a whole job, in which nothing may go wrong.
run_traffic() {
  start_traffic "${1:-4}"
  expect_checked
  expect_no_warning
}

rounds_done() { stat --format %s "$control/rounds"; }

has_done_rounds() {
  (($(rounds_done) >= $1)) && return
  kill -0 "$job" 2>/dev/null || fail "the job has ended:"$'\n'"$(<"$control/log")"
  return 1
}

# await_rounds COUNT: until that many more have been checked.
await_rounds() { wait_until 120 has_done_rounds $(($(rounds_done) + $1)); }

has_sent() { (($(bytes_sent "$1" "$2") >= $3)); }

# await_use HOST RAIL: until the host has sent a further MiB on that rail.
await_use() { wait_until 120 has_sent "$1" "$2" $(($(bytes_sent "$1" "$2") + 2 ** 20)); }

# await_log PATTERN
await_log() { wait_until 120 grep -Eq -- "$1" "$control/log"; }

# reset_connections HOST RAIL: until restore_rail. It spares mpirun's own, which come from the head.
reset_connections() {
  on "$1" nft "add table inet rail$2
    add chain inet rail$2 faults { type filter hook input priority 0; }
    add rule inet rail$2 faults ip saddr 10.$2.0.0/25 meta l4proto tcp reject with tcp reset"
}

expect_no_warning() { expect_no_output "warning"; }

# expect_rails NAME...: all that rank 0 had, each as in `rail1 10.1.0.1 -> 10.1.0.2`.
expect_rails() {
  local name
  expect_lines $# "^plait: rank 0 .*: rail .* sent [0-9]+ bytes"
  for name; do expect_lines 1 "^plait: rank 0 .*: rail .*$name .*sent [0-9]+ bytes"; done
}

# Like run_tests, but all at once and each in a bed of its own, for tests that mostly wait.
run_tests_side_by_side() {
  local name result=0
  local -A runs=()
  (($# == 0)) || { run_tests "$@"; return; }
  for name in $(compgen -A function test_); do
    bash "$0" "$name" &>"$scratch/$name" &
    runs[$name]=$!
  done
  for name in "${!runs[@]}"; do
    wait "${runs[$name]}" || result=1
    cat "$scratch/$name"
  done
  return "$result"
}
