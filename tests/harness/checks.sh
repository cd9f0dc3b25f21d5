# shellcheck shell=bash
# Assertions for shell tests. Sourcing this file turns on `set -euo pipefail`.
#
#   source "$(dirname "$0")/../harness/checks.sh"
#   test_greeting() {
#     expect_success mpirun -n 2 hello    # leaves stdout and stderr, merged, in $output
#     expect_output "rank 1 of 2"
#   }
#   run_tests "$@"                        # every test_* function, or those named on the command line
#
# Time limits here only end hangs. Make each many times what a busy machine needs.

set -euo pipefail

readonly skip_status=77
output=""
status=0

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# CI has everything that the tests need, so there a skip is a failure.
skip() {
  [[ ${CI:-} != true ]] || fail "cannot skip in CI: $*"
  echo "SKIPPED: $*" >&2
  exit "$skip_status"
}

require_commands() {
  local name
  for name; do command -v "$name" >/dev/null || skip "$name is not installed"; done
}

# capture COMMAND...: sets $output and $status. A command that outlasts $command_limit seconds fails the test.
capture() {
  local limit=${command_limit:-180}
  status=0
  output=$(timeout --kill-after=5 "$limit" "$@" 2>&1) || status=$?
  ((status != 124)) || fail "'$*' took over $limit s:"$'\n'"$output"
}

# expect_status STATUS COMMAND...
expect_status() {
  capture "${@:2}"
  ((status == $1)) || fail "'${*:2}' exited with $status, not $1:"$'\n'"$output"
}

expect_success() { expect_status 0 "$@"; }

expect_failure() {
  capture "$@"
  ((status != 0)) || fail "'$*' succeeded:"$'\n'"$output"
}

# expect_equal ACTUAL EXPECTED
expect_equal() { [[ $1 == "$2" ]] || fail "expected '$2', got '$1'"; }

# These look at $output. The first two take plain text, the others an extended regular expression.
expect_output() { [[ $output == *"$1"* ]] || fail "no '$1' in:"$'\n'"$output"; }
expect_no_output() { [[ $output != *"$1"* ]] || fail "unexpected '$1' in:"$'\n'"$output"; }
expect_line() { grep -Eq -- "$1" <<<"$output" || fail "no line matches '$1' in:"$'\n'"$output"; }

# expect_lines COUNT PATTERN
expect_lines() {
  local found
  found=$(grep -Ec -- "$2" <<<"$output") || true
  ((found == $1)) || fail "$found lines match '$2', not $1, in:"$'\n'"$output"
}

# wait_until SECONDS COMMAND...
wait_until() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS <= deadline)) || fail "'${*:2}' did not hold within $1 s"
    sleep 0.05
  done
}

# at_some_scale FUNCTION [ARGUMENT]...: for a test of one of the product's own clocks, which the delays of a busy
# machine can drown. The function multiplies its times by $scale, and must pass with 1, 4 or 16.
at_some_scale() {
  local scale
  for scale in 1 4; do
    ("$@") && return
    echo "that was at scale $scale; trying longer times" >&2
  done
  scale=16 "$@"
}

# Runs each test in a subshell, and goes on after a failure. Call it last: its status is the result.
run_tests() {
  local names=("$@") name result=0
  (($#)) || mapfile -t names < <(compgen -A function test_)
  ((${#names[@]})) || fail "no test_* function is defined"
  set +e
  for name in "${names[@]}"; do
    (
      set -e
      "$name"
    )
    case $? in
      0) echo "passed   $name" ;;
      "$skip_status") echo "skipped  $name" && result=$((result ? result : skip_status)) ;;
      *) echo "FAILED   $name" && result=1 ;;
    esac
  done
  return "$result"
}
