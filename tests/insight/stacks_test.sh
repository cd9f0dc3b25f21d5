#!/bin/bash
# The stacks and process ids of a hang report.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/../launch/jobs.sh"
cd "$scratch"

process_of() { awk -v rank="$1" '$1 == "ready" && $2 == rank { print $3 }' "$scratch/job"; }
is_stopped() { grep -q '^State:.T' "/proc/$1/status"; }

# start_ranks COUNT ARGUMENT...
start_ranks() {
  rm -f go
  start_job mpirun -n "$@"
  await_lines "$1" '^ready'
}

# stacks_have PATTERN...: asks for a report, and leaves its stacks in $output.
stacks_have() {
  local pattern asked
  asked=$(grep -c '^  processes' "$scratch/job") || true
  kill -QUIT "$job"
  await_lines $((asked + 1)) '^  processes'
  output=$(tac "$scratch/job" | sed '/^mpirun: the stacks/Q' | tac)
  for pattern; do grep -Eq -- "$pattern" <<<"$output" || return; done
}

let_go() {
  touch go
  await_job 0
}

test_like_stacks_fold_over_hosts() {
  make_hosts 2
  start_job mpirun --host h1:3,h2:3 -n 6 insight_scenes absent
  wait_until 120 pgrep -x insight_scenes >/dev/null
  wait_until 120 stacks_have '^  ranks 0-5:$' '^    ranks 0-1,3-5:$' '^      MPI_Allreduce$' '^      [_a-z]*pause '
  expect_lines 1 '^    main at .*scenes.c:[0-9]+$'
  expect_lines 1 '^      sum at .*scenes.c:[0-9]+$'
  expect_line '^    rank 2, process [0-9]+ on h1:$'
  expect_line '^    ranks 0-2 on h1: [-,0-9]+; ranks 3-5 on h2: [-,0-9]+$'
  kill -TERM "$job"
  await_job 143
}

test_ranks_outside_mpi_behind_wrappers_go_on_unharmed() {
  # shellcheck disable=SC2016 # the wrapper expands them
  start_ranks 4 bash -c 'sleep 987 & timeout 600 insight_scenes away_until_go; status=$?; kill $!; exit $status'
  wait_until 120 stacks_have ' MPI_Allreduce$' ' spin at ' ' [_a-zA-Z]*write ' ' drain_at_go at '
  for rank in 0 1 2 3; do expect_output "rank $rank, process $(process_of $rank) on head:"; done
  let_go
}

test_a_stopped_rank_stays_stopped() {
  start_ranks 2 insight_scenes away_until_go
  kill -STOP "$(process_of 1)"
  wait_until 30 is_stopped "$(process_of 1)"
  stacks_have ' away_until_go at ' "rank 1, process $(process_of 1) on head:" || fail "$output"
  wait_until 30 is_stopped "$(process_of 1)"
  kill -CONT "$(process_of 1)"
  let_go
}

test_a_rank_under_a_debugger_says_so() {
  start_ranks 1 insight_scenes traced
  wait_until 120 stacks_have 'no stack, since a debugger or tracer is attached'
  kill -KILL "$(process_of 0)"
  await_job 137
}

run_tests "$@"
