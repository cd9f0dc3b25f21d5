#!/bin/bash
# mpirun as a command, on one host.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/jobs.sh"
cd "$scratch"

test_ranks_meet() {
  expect_success mpirun -n 5 launch_probe
  expect_one_job 5
  expect_success mpiexec -n 1 launch_probe 100000 : -n 2 launch_probe 100000
  expect_one_job 3
  expect_lines 2 "in program 1"
}

test_a_program_runs_alone() {
  expect_success launch_probe
  expect_one_job 1
  expect_status 9 launch_probe abort 0 9
}

test_a_wrapper_runs_two_programs_in_turn() {
  expect_success mpirun -n 3 sh -c 'launch_probe >/dev/null && launch_probe'
  expect_one_job 3
}

test_a_wrapper_closes_the_descriptors() {
  expect_success mpirun -n 3 bash -c 'eval "launch_probe $PMI_FD<&- $PLAIT_JOB_REPORT_FD<&-"'
  expect_one_job 3
  expect_success mpirun -n 3 bash -c 'eval "launch_probe $PMI_FD<&-" >/dev/null && launch_probe'
  expect_one_job 3
}

test_a_job_runs_inside_a_rank() {
  expect_success mpirun -n 1 mpirun -n 2 launch_probe
  expect_one_job 2
}

test_960_ranks_meet_within_the_usual_descriptor_limit() {
  ulimit -Sn 1024
  local size=960
  [[ -z $TEST_SANITIZE ]] || size=300
  expect_success mpirun -n "$size" launch_probe
  expect_one_job "$size"
  expect_success mpirun -n 1 sh -c 'ulimit -Sn'
  expect_equal "$output" 1024
}

test_200_jobs_run_eight_at_a_time() {
  expect_success bash -c 'seq 200 | xargs -P8 -I{} mpirun -n 2 launch_probe'
  expect_lines 400 '^rank [01] of 2 .* [0-9a-f]{64}$'
  expect_equal "$(grep -o 'secret.*' <<<"$output" | sort -u | wc -l)" 200
}

test_ranks_get_both_vendors_variables() {
  expect_success taskset -c 0 mpirun -n 2 sh -c 'echo $OMPI_COMM_WORLD_RANK$PMI_RANK $OMPI_COMM_WORLD_SIZE$PMI_SIZE \
    $OMPI_COMM_WORLD_LOCAL_RANK$MPI_LOCALRANKID $OMPI_COMM_WORLD_LOCAL_SIZE$MPI_LOCALNRANKS $PLAIT_JOB_HOST_CPUS'
  expect_sorted "00 22 00 22 0|11 22 11 22 0"
}

test_ranks_are_bound_as_reported() {
  expect_success mpirun -n 1 --bind-to hwthread --report-bindings grep Cpus_allowed_list /proc/self/status
  expect_line '^mpirun: rank 0 on head: '
  expect_line '^Cpus_allowed_list:.[0-9]+$'
}

test_a_dry_run_starts_nothing() {
  expect_success mpirun --dry-run --host nowhere:2,elsewhere --map-by node --bind-to none touch ran
  output=$(grep '^rank' <<<"$output")
  expect_sorted "rank 0 on nowhere: not bound|rank 1 on elsewhere: not bound|rank 2 on nowhere: not bound"
  [[ ! -e ran ]] || fail "the program ran"
}

test_input_and_output_pass_byte_for_byte() {
  head -c 20M /dev/urandom >bytes
  # shellcheck disable=SC2094 # cmp only reads it
  mpirun -n 3 cat <bytes | cmp - bytes
  expect_success bash -c 'yes | mpirun -n 2 --stdin 1 --tag-output head -n 1'
  expect_equal "$output" "[1,1]<stdout>:y"
  expect_success bash -c 'mpirun -n 2 cat <&-'
}

test_lines_stay_whole() {
  expect_success mpirun -n 4 bash -c 'for i in {1..200}; do printf "$PMI_RANK%.0s" {1..3000}; printf x; echo; done
    printf half; sleep 0.3; echo " and half"; printf "no newline"'
  expect_lines 800 '^(0+|1+|2+|3+)x$'
  expect_lines 4 '^half and half$'
  expect_lines 4 '^no newline$'
}

test_a_prompt_shows_before_its_answer() {
  coproc dialogue { mpirun -n 1 sh -c 'printf "name? "; read -r name; echo "hello $name"; read -r _'; }
  read -r -t 30 -N 6 output <&"${dialogue[0]}"
  expect_equal "$output" "name? "
  echo you >&"${dialogue[1]}"
  read -r -t 30 output <&"${dialogue[0]}"
  expect_equal "$output" "hello you"
  echo >&"${dialogue[1]}"
  wait
}

test_output_is_tagged_and_copied() {
  expect_success mpirun -n 2 -l --output-filename logs/run sh -c 'echo out $PMI_RANK; echo err >&2'
  expect_sorted "[0] err|[0] out 0|[1] err|[1] out 1"
  expect_equal "$(cat logs/run/1/rank.1/stdout logs/run/1/rank.0/stderr)" $'out 1\nerr'
  expect_status 1 mpirun -n 1 --output-filename /dev/null/logs true
  expect_output "cannot make /dev/null/logs/1/rank.0/stdout"
}

test_a_slow_reader_loses_nothing() {
  expect_equal "$(mpirun -n 3 seq 400000 | (sleep 1.2 && wc -l))" 1200000
  expect_success mpirun -n 1 bash -c 'exec > >(sleep 0.1; cat); echo filtered'
  expect_equal "$output" filtered
}

test_a_lost_reader_or_a_full_disk_ends_the_job() {
  expect_status 141 bash -o pipefail -c 'mpirun -n 2 yes | head -n 1'
  expect_equal "$output" y
  expect_status 1 bash -c 'mpirun -n 1 echo lost >/dev/full'
  expect_output "cannot write standard output: No space left on device"
}

test_the_status_is_the_first_failing_ranks() {
  expect_status 7 mpirun -n 3 launch_probe exit 2 7
  expect_equal "$output" "mpirun: rank 2 on head exited with status 7"
  expect_status 42 mpirun -n 3 launch_probe abort 1 42
  expect_equal "$output" "mpirun: rank 1 on head aborted the job with code 42"
  expect_status 1 mpirun -n 2 launch_probe abort 1 256
  expect_status 137 mpirun -n 2 sh -c '[ $PMI_RANK = 0 ] || { echo last words; kill -KILL $$; }; sleep 987'
  expect_equal "$output" $'last words\nmpirun: rank 1 on head was killed by signal 9 (Killed)'
  expect_nothing_left
}

test_a_failure_after_finalize_lets_the_others_finish() {
  expect_status 5 mpirun -n 3 launch_probe late 0 5
  expect_lines 2 "^rank [12] of 3"
}

test_leaving_early_is_a_failure() {
  expect_status 1 mpirun -n 3 launch_probe exit 1 0
  expect_output "rank 1 on head exited without calling MPI_Finalize"
  expect_status 1 mpirun -n 2 launch_probe : -n 1 true
  expect_output "rank 2 on head exited without calling MPI_Init"
}

test_a_program_that_cannot_start_is_explained() {
  expect_status 127 mpirun -n 2 no-such-program
  expect_equal "$output" "mpirun: cannot start no-such-program as rank 0 on head: there is no such file in $scratch or on PATH"
  echo 'echo ran' >nearby
  expect_status 126 mpirun -n 1 ./nearby
  expect_output "it is not an executable file"
  chmod +x nearby
  expect_success mpirun -n 1 nearby
  expect_equal "$output" ran
  printf '#!/bin/sh\r\necho ran\r\n' >nearby
  expect_status 126 mpirun -n 1 nearby
  expect_output "does not end in CRLF"
  expect_status 126 mpirun -n 1 --wdir /no/such/folder true
  expect_output "there is no directory /no/such/folder"
}

test_a_bad_pmi_request_ends_the_job() {
  expect_status 1 mpirun -n 1 bash -c 'echo cmd=spawn >&$PMI_FD; sleep 987'
  expect_output "rank 0 on head has broken the PMI-1 protocol: mpirun does not serve the command 'spawn'"
}

test_signals_are_forwarded() {
  start_job mpirun -n 2 bash -c 'for name in USR1 USR2 HUP INT; do trap "echo got $name" $name; done
    trap "echo saved; exit" TERM; exec 2>/dev/null; echo ready; while :; do sleep 0.05; done; true'
  await_lines 2 ready
  for name in USR1 USR2 INT; do
    kill -"$name" "$job"
    await_lines 2 "got $name"
  done
  sleep 0.2
  kill -TERM "$job"
  await_job 143
  expect_lines 2 saved
}

process_is_stopped() { grep -q 'State:.T' "/proc/$1/status"; }
process_runs() { ! process_is_stopped "$1"; }

test_a_job_is_suspended_and_resumed() {
  PLAIT_HOST_TIMEOUT=4 start_job mpirun -n 1 sh -c 'echo started 0 $$ $PPID; exec sleep 987'
  await_lines 1 started
  kill -TSTP "$job"
  wait_until 10 process_is_stopped "$(rank_process 0)"
  wait_until 10 process_is_stopped "$job"
  sleep 4.5 # outlasts the timeout
  kill -CONT "$job"
  wait_until 10 process_runs "$(rank_process 0)"
  kill -INT "$job"
  await_job 130
}

test_nothing_outlives_a_killed_part() {
  for part in rank_process daemon_process keeper_process mpirun_process; do
    start_job mpirun -n 2 "${stubborn_rank[@]}"
    await_lines 2 started
    kill -KILL "$("$part" 1)"
    expect_nothing_left
    if [[ $part == [dk]* ]]; then
      await_job 1
      expect_output "the daemon on head has died"
    else
      await_job 137
    fi
  done
}
mpirun_process() { echo "$job"; }

test_a_wrappers_children_do_not_outlive_all_parts_killed_at_once() {
  start_job mpirun -n 2 bash -c 'sleep 987 & echo "started $PMI_RANK $$ $PPID"; wait'
  await_lines 2 started
  local parts=("$job" "$(keeper_process 0)" "$(daemon_process 0)")
  kill -STOP "${parts[@]}"
  kill -KILL "${parts[@]}"
  expect_nothing_left
}

test_nothing_outlives_a_good_job() {
  PLAIT_CHILD_TIMEOUT=0.1 expect_success mpirun -n 2 sh -c 'setsid sleep 987 >/dev/null 2>&1 &'
  nothing_is_left || fail "a rank's child is left"
}

test_hang_reports() {
  start_job mpirun -n 4 --timeout 1 launch_probe hang
  await_job 124
  expect_line "^mpirun: the job has run for 1 s"

  start_job mpirun -n 4 launch_probe hang 1
  await_lines 1 "rank 1 on head is tired of waiting"
  kill -QUIT "$job"
  await_lines 2 "ranks 0-2: in the probe"
  await_lines 2 "rank 3 on head: outside MPI"
  kill -TERM "$job"
  await_job 143
}

run_tests "$@"
