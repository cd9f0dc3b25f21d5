#!/bin/bash
# Hang reports of jobs that really hang.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/../launch/jobs.sh"

without_stacks() { sed '/^mpirun: the stacks/,$d'; }
last_report() { tac "$scratch/job" | sed '/^mpirun: SIGQUIT/Q' | tac | without_stacks; }
reports_on_request() { kill -QUIT "$job" && job_has_printed 1 "$1"; }
has_reported() { (($(grep -c '^mpirun: SIGQUIT' "$scratch/job") >= $1)); }

# On a busy machine the ranks take a while to get stuck. So this asks until the report is the right one.
# expect_report ARGUMENT... <<<REPORT
expect_report() {
  local expected asked=0 deadline=$((SECONDS + 120))
  expected=$(cat)
  PLAIT_HANG_TIMEOUT=0.15 start_job mpirun "$@"
  await_lines 1 '^mpirun: rank .* for 0.15 s in MPI_.* The ranks are here:$'
  until [[ $(tail -n +2 "$scratch/job" | without_stacks) == "$expected" || $(last_report) == "$expected" ]]; do
    ((SECONDS < deadline)) || fail "expected:"$'\n'"$expected"$'\n'"got:"$'\n'"$(last_report)"
    kill -QUIT "$job"
    wait_until 120 has_reported $((++asked))
  done
  kill -TERM "$job"
  await_job 143
}

test_a_ring_of_sends_across_hosts() {
  make_hosts 2
  expect_report --host h1:3,h2:2 -n 5 insight_scenes ring <<'EOF'
  ranks 0-4: MPI_Send waits for a send of 4194304 bytes to rank+1 with tag 3 on MPI_COMM_WORLD
  wait cycle: rank 0 -> 1 -> 2 -> 3 -> 4 -> 0
EOF
}

test_messages_that_nearly_fit() {
  expect_report -n 3 insight_scenes near_misses <<'EOF'
  rank 0 on head: MPI_Recv waits for a message from rank 1 with tag 7 on MPI_COMM_WORLD
    unmatched, since the source differs: 4 bytes from rank 2 with tag 7 on MPI_COMM_WORLD
    unmatched, since the tag differs: 4 bytes from rank 1 with tag 8 on MPI_COMM_WORLD
    unmatched, since the communicator differs: 4 bytes from rank 1 with tag 7 on halo
  ranks 1-2: in MPI_Finalize
EOF
}

test_a_rank_that_misses_a_collective() {
  make_hosts 2
  expect_report --host h1:3,h2:3 -n 6 insight_scenes absent <<'EOF'
  ranks 0-1,3-5: MPI_Allreduce waits for a collective on MPI_COMM_WORLD
    held up by rank 2
  rank 2 on h1: outside MPI
EOF
}

test_ranks_in_different_collectives() {
  expect_report -n 2 insight_scenes crossed_collectives <<'EOF'
  rank 0 on head: MPI_Bcast waits for a collective with root 1 on MPI_COMM_WORLD
    held up by rank 1
  rank 1 on head: MPI_Reduce waits for a collective with root 1 on MPI_COMM_WORLD
    held up by rank 0
  wait cycle: rank 0 -> 1 -> 0
EOF
}

test_probes_tests_requests_and_buffers() {
  PLAIT_ALGORITHMS=barrier=recursive_multiplying expect_report -n 4 insight_scenes each_its_own_way <<'EOF'
  rank 0 on head: MPI_Probe waits for a message from any rank with any tag on MPI_COMM_WORLD
  rank 1 on head: MPI_Test waits for a message from rank 3 with tag 1 on reversed, where that is rank 0
  rank 2 on head: MPI_Waitany waits for
    a message from rank 1 with tag 2 on MPI_COMM_WORLD
    a collective on MPI_COMM_WORLD
    held up by ranks 0-1,3
  rank 3 on head: MPI_Buffer_detach waits for a send of 4194304 bytes to rank 2 with tag 4 on MPI_COMM_WORLD
EOF
}

test_the_holder_of_a_lock_is_named() {
  make_hosts 2
  expect_report --host h1:2,h2:2 -n 4 insight_scenes lock_is_kept <<'EOF'
  rank 0 on h1: MPI_Win_lock waits for a shared lock on rank 0 of window "grid", where rank 2 holds a lock
  rank 1 on h1: MPI_Win_lock waits for the exclusive lock on rank 0 of window "grid", where rank 2 holds a lock
  rank 2 on h2: MPI_Recv waits for a message from rank 3 with tag 0 on MPI_COMM_WORLD
  rank 3 on h2: MPI_Win_unlock waits for the exclusive lock on rank 0 of window "grid", where rank 2 holds a lock
  wait cycle: rank 2 -> 3 -> 2
EOF
}

test_ranks_in_different_epochs() {
  expect_report -n 2 insight_scenes crossed_epochs <<'EOF'
  rank 0 on head: MPI_Win_fence waits for rank 1 to reach the fence of window "grid"
  rank 1 on head: MPI_Win_wait waits for rank 0 to complete its epoch on window "grid"
  wait cycle: rank 0 -> 1 -> 0
EOF
}

test_a_rank_that_misses_a_collective_write() {
  cd "$scratch"
  expect_report -n 2 insight_scenes absent_from_file <<'EOF'
  rank 0 on head: MPI_File_write_all waits for a collective on the file 'results'
    held up by rank 1
  rank 1 on head: MPI_Recv waits for a message from rank 0 with tag 0 on MPI_COMM_WORLD
  wait cycle: rank 0 -> 1 -> 0
EOF
}

test_every_thread_is_listed() {
  expect_report -n 2 insight_scenes threads with-threads <<'EOF'
  rank 0 on head: MPI_Recv waits for a message from rank 1 with tag 1 on MPI_COMM_WORLD
    another thread: MPI_Recv waits for a message from rank 1 with tag 2 on MPI_COMM_WORLD
  rank 1 on head: in MPI_Finalize
EOF
}

test_the_signal_needs_no_setting() {
  start_job mpirun -n 2 insight_scenes ring
  wait_until 120 pgrep -x insight_scenes >/dev/null
  wait_until 120 reports_on_request "wait cycle: rank 0 -> 1 -> 0"
  kill -TERM "$job"
  await_job 143
}

test_timeout_ends_a_job_that_never_started() { at_some_scale timeout_ends_a_job_that_never_started; }

timeout_ends_a_job_that_never_started() {
  start_job mpirun --timeout "$((2 * scale))e-1" -n 2 insight_scenes ring : -n 1 sleep 987
  await_job 124
  expect_output "ranks 0-2: before or in MPI_Init"
  expect_line '^ +MPI_Init_thread$'
  expect_line '^ +[a-z_A-Z]*nanosleep '
}

test_a_slow_job_goes_on_after_the_report() { at_some_scale slow_job_goes_on_after_the_report; }

slow_job_goes_on_after_the_report() {
  SCENE_SCALE=$scale PLAIT_HANG_TIMEOUT=0.05 expect_success mpirun -n 2 insight_scenes late_for_first_sum
  expect_output "has waited for 0.05 s in MPI_Allreduce"
}

test_a_slow_loop_of_probes_is_seen() {
  PLAIT_HANG_TIMEOUT=0.3 start_job mpirun -n 1 insight_scenes slow_probes
  await_lines 1 "has polled for 0.3 s in MPI_Iprobe"
  kill -TERM "$job"
  await_job 143
}

test_without_mpirun_a_rank_speaks_for_itself() {
  PLAIT_HANG_TIMEOUT=0.1 start_job insight_scenes only_tests
  await_lines 1 "rank 0 on head: this rank has polled for 0.1 s in MPI_Test:"
  await_lines 1 "MPI_Test waits for a message from rank 0 with tag 1 on MPI_COMM_WORLD"
  kill -TERM "$job"
  await_job 143
}

run_tests "$@"
