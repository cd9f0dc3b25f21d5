#!/bin/bash
# mpirun through a real sshd.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/jobs.sh"
# shellcheck source=tests/ssh/sshd.sh
source "$(dirname "$0")/../ssh/sshd.sh"
cd "$scratch"
make_hosts 2 --rails 2
for host in "${hosts[@]}"; do start_sshd "$host" 22; done

test_ranks_meet() {
  expect_success mpirun --host root@h1:2,10.2.0.2:2 launch_probe
  expect_one_job 4
  expect_lines 2 " on h2 "
}

test_input_and_arguments_arrive_as_they_are() {
  expect_success bash -c 'echo "in $1" | mpirun --host h2 sh -c "cat; echo \"\$0\"" "$1"' - 'a  "b" $c'
  expect_equal "$output" $'in a  "b" $c\na  "b" $c'
}

test_a_refused_login_is_explained_without_a_prompt() {
  expect_status 1 mpirun --host h1,stranger@h2 launch_probe
  expect_output "cannot start on h2: ssh exited with status 255"
  expect_output "Permission denied"
  expect_nothing_left
}

test_nothing_outlives_a_killed_part() {
  start_job mpirun --host h1,h2 "${stubborn_rank[@]}"
  await_lines 2 started
  kill -KILL "$job"
  expect_nothing_left

  start_job mpirun --host h1,h2 "${stubborn_rank[@]}"
  await_lines 2 started
  kill -KILL "$(daemon_process 1)"
  expect_nothing_left
  await_job 1
  expect_output "the daemon on h2 has died"
}

test_the_job_survives_the_loss_of_the_rail_that_ssh_uses() {
  trap 'restore_rail h2 1' EXIT
  PLAIT_HOST_TIMEOUT=4 start_job mpirun --host h2 sh -c 'echo ready; until [ -e go ]; do sleep 0.05; done; echo done'
  await_lines 1 ready
  cut_rail_silently h2 1
  touch go
  await_job 0
  expect_equal "$output" $'ready\ndone'
  expect_nothing_left
}

run_tests "$@"
