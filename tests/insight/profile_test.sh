#!/bin/bash
# The profile, the timeline and PLAIT_CHECK's last words, on jobs with known faults.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/../launch/jobs.sh"
require_commands jq

trace=$scratch/trace.json

profile() { expect_success mpirun --profile "$@"; }
in_trace() { jq -c "[.traceEvents[] | $1] | $2" "$trace"; }

test_nothing_is_said_unless_asked() {
  expect_success mpirun -n 2 insight_scenes unfinished
  expect_equal "$output" ""
}

test_calls_and_bytes_are_exact() {
  PLAIT_ALGORITHMS=allgather=ring profile -n 3 insight_scenes counted
  expect_lines 1 '^Plait profile: 3 ranks on 1 host'
  expect_line '^  MPI_Send +1000 +1.00 MB '
  expect_line '^  MPI_Recv +1000 +1.00 MB '
  expect_line '^  MPI_Allgather +30 +600 B '
  expect_line '^  shm +1.0[0-9] MB '
  expect_output "algorithms: allgather=ring x10"
}

line_of() { grep -n "// $1\$" "$TEST_SOURCE_DIR/tests/insight/scenes.c" | cut -d: -f1; }

test_calls_are_counted_by_site() {
  profile -n 2 insight_scenes two_sites
  expect_line '^  MPI_Barrier +2500 '
  expect_line " 2000  MPI_Barrier from two_sites at scenes.c:$(line_of 'each round')$"
  expect_line " 500  MPI_Barrier from two_sites at scenes.c:$(line_of 'some rounds')$"
}

test_shares_add_up_under_threads() {
  profile -n 2 insight_scenes late_for_threads with-threads
  expect_line ' 3  MPI_Recv from receive_one at '
  expect_equal "$(grep -Eo '[0-9]+%' <<<"$output" | awk '{ sum += $1 } END { print (sum >= 96 && sum <= 100) }')" 1
}

expect_profile_so_far() {
  expect_lines 1 '^Plait profile: 3 ranks'
  expect_line '^  MPI_Send +1000 +1.00 MB '
  expect_line '^  MPI_Recv +100[01] +1.00 MB '
  expect_line ' 1000  MPI_Send from counted at scenes.c:[0-9]+$'
}

test_a_timeout_gives_the_profile_so_far() {
  make_hosts 2
  at_some_scale timeout_gives_the_profile_so_far
}

timeout_gives_the_profile_so_far() {
  start_job mpirun --profile --timeout "$((5 * scale))e-1" --host h1:2,h2 insight_scenes counted_then_stuck
  await_job 124
  expect_profile_so_far
  expect_line '^  MPI_Finalize +1 '
  expect_line ' 1  MPI_Recv from receive_one at '
  expect_output "finding: rank 1 on h1 is late"
}

ranks_of_job() { awk '$1 == "ready" { print $3 }' "$scratch/job"; }

# Slurm signals every process, and PBS perhaps only some.
test_sigterm_to_any_process_gives_the_profile_so_far() {
  local daemon first targets
  for targets in all first daemon job; do
    start_job mpirun --profile -n 3 insight_scenes counted_then_stuck
    await_lines 3 '^ready'
    read -r first < <(ranks_of_job)
    daemon=$(awk '$1 == "PPid:" { print $2 }' "/proc/$first/status")
    # shellcheck disable=SC2046 # one word for each rank
    if [[ $targets == all ]]; then
      kill -TERM "$job" "$daemon" $(ranks_of_job) 2>/dev/null || true
    else
      kill -TERM "${!targets}"
    fi
    await_job 143
    expect_profile_so_far
  done
}

test_the_program_keeps_its_handler_and_its_time_to_save() {
  cd "$scratch"
  start_job mpirun --profile -n 3 insight_scenes saves_at_sigterm
  await_lines 3 '^ready'
  kill -TERM "$job"
  await_lines 1 '^Plait profile'
  touch go
  await_job 45
  rm go
  expect_profile_so_far
}

test_one_sided_calls_and_bytes_are_counted() {
  profile -n 2 insight_scenes counted_puts
  expect_line '^  MPI_Put +1000 +1.00 MB '
  expect_line '^  MPI_Fetch_and_op +1000 +4.00 kB '
  expect_line '^  MPI_Win_flush +2000 '
}

test_each_file_has_a_line() {
  cd "$scratch"
  profile -n 2 insight_scenes counted_file
  expect_line '^  MPI_File_write_ordered +2 +1.00 kB '
  expect_line '^  results +200 B +[0-9.]+ .?s +1.00 kB '
}

test_a_job_without_mpirun() {
  PLAIT_PROFILE=1 expect_success insight_scenes late_for_first_sum
  expect_line '^  MPI_Allreduce +1 +4 B '
  expect_no_output "waited for most"
}

# says TEXT ARGUMENT...: the profile of a job with a late rank.
says() {
  SCENE_SCALE=$scale profile "${@:2}"
  expect_output "$1"
}

late_rank_is_found_behind_set_up_and_trees() {
  PLAIT_TRACE=$trace says "finding: rank 5 on h3 is late" --host h1:2,h2:2,h3:2 -n 6 insight_scenes late_for_first_sum
  expect_output "waited for most: rank 5 on h3"
  expect_equal "$(in_trace 'select(.ph == "X") | .args | select(has("late_us") and has("setup_us"))' 'length > 0')" true
}

test_a_late_rank_is_found_behind_set_up_and_trees() {
  make_hosts 3
  at_some_scale late_rank_is_found_behind_set_up_and_trees
}

test_sampling_does_not_miss_a_late_rank() {
  at_some_scale says "finding: rank 1 on head is late" -n 2 insight_scenes late_among_quick_sums
  at_some_scale says "finding: rank 1 on head is late" -n 2 insight_scenes late_among_quick_sums with-threads
}

test_a_loop_of_tests_is_a_wait() {
  at_some_scale says "waited for most: rank 1 on head; rank 0 waited" -n 2 insight_scenes late_for_tests
}

test_a_late_rank_that_no_call_names() {
  at_some_scale says "finding: rank 1 on head is late" -n 2 insight_scenes late_for_any_source
  at_some_scale says "finding: rank 1 on head is late" -n 2 insight_scenes late_at_the_end
}

slow_link_is_transfer() {
  shape_rail 1 $((1000 / scale))mbit
  profile --host h1,h2 -n 2 insight_scenes bulk
  expect_line '^  tcp rail1 +4[12]\.[0-9] MB +[.0-9]+ .B/s +[.0-9]+ .B/s +0$'
  expect_no_output "is late"
  expect_no_output "MPI_PACKED"
}

test_a_slow_link_is_transfer_and_not_a_late_rank() {
  make_hosts 2
  at_some_scale slow_link_is_transfer
}

# The job must last until both rails are up.
each_rail_has_a_line() {
  shape_rail 1 $((1000 / scale))mbit
  shape_rail 2 $((1000 / scale))mbit
  profile --host h1,h2 -n 2 insight_scenes bulk
  expect_lines 2 '^  tcp rail[12] '
}

test_each_rail_has_a_line() {
  make_hosts 2 --rails 2
  at_some_scale each_rail_has_a_line
}

test_findings_on_one_host() {
  profile -n 2 insight_scenes packed
  expect_line '^  shm +4[12]\.[0-9] MB '
  expect_output "finding: 41.9 MB went as MPI_PACKED"
  profile -n 2 insight_scenes deep_queue
  expect_output "finding: rank 1 on head held 11999 unexpected messages"
  expect_success taskset --cpu-list "$(sed -En 's/^Cpus_allowed_list:\s*([0-9]+).*/\1/p' /proc/self/status)" \
    mpirun --profile -n 2 insight_scenes counted
  expect_output "finding: ranks 0-1 had to share a core"
}

test_only_some_ranks_are_profiled() {
  expect_success mpirun -n 1 insight_scenes counted : -n 2 env PLAIT_PROFILE=1 insight_scenes counted
  expect_output "Plait profile: 2 ranks"
  expect_no_output "MPI_Send"
}

test_timeline_has_every_call() {
  PLAIT_TRACE=$trace expect_success mpirun -n 2 insight_scenes counted
  expect_equal "$output" ""
  expect_equal "$(in_trace 'select(.ph == "M") | .args.name' .)" '["rank 0 on head","rank 1 on head"]'
  expect_equal "$(in_trace 'select(.name == "MPI_Send") | .args | [.bytes, .peer, .tag]' '[length, unique]')" \
    '[1000,[[1000,1,7]]]'
  expect_equal "$(in_trace 'select(.ph == "X" and .ts >= 0 and .dur >= 0)' length)" 2020
}

test_timeline_is_bounded() {
  PLAIT_TRACE=$trace PLAIT_TRACE_EVENTS=100 expect_success mpirun -n 2 insight_scenes counted
  expect_output "the timeline has only the first calls"
  expect_equal "$(in_trace 'select(.ph == "X")' length)" 100
  expect_equal "$(in_trace 'select(.name == "no room for more events")' length)" 2
}

test_timeline_that_cannot_be_written() {
  PLAIT_TRACE=$scratch/none/trace.json expect_failure mpirun -n 2 insight_scenes counted
  expect_output "cannot write the timeline to $scratch/none/trace.json, which PLAIT_TRACE names"
  PLAIT_TRACE=/dev/full expect_success mpirun -n 2 insight_scenes counted
  expect_output "cannot write the timeline to /dev/full"
}

test_check_lists_what_is_unfinished() {
  PLAIT_CHECK=1 expect_success mpirun -n 2 insight_scenes unfinished
  expect_output "a receive of 8 bytes from rank 1 with tag 5 on MPI_COMM_WORLD, which nothing has matched"
  expect_output "a receive of 4 bytes from rank 1 with tag 6 on MPI_COMM_WORLD, which no wait or test has completed"
  expect_output "a message of 4 bytes from rank 1 with tag 9 on MPI_COMM_WORLD, which was never received"
  expect_lines 2 '^  a collective on MPI_COMM_WORLD'
  expect_lines 5 '^  a '
  PLAIT_CHECK=1 expect_success mpirun -n 2 insight_scenes counted
  expect_equal "$output" ""
}

test_check_names_ranks_that_disagree() {
  PLAIT_CHECK=1 expect_failure mpirun -n 2 insight_scenes crossed_collectives
  expect_output "the ranks disagree on which collective to call: bcast on rank 0; reduce on rank 1"
}

run_tests "$@"
