#!/bin/bash
# How a job ends: what its ranks leave behind, and their exit statuses.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/../launch/jobs.sh"
make_hosts 2
cd "$scratch"

# Longer than a command may take, so that a job that waits for nothing fails its test.
export PLAIT_CHILD_TIMEOUT=1000

test_children_finish_their_work() {
  # The sleeps outlast the second that a failed job gives.
  expect_success mpirun --host head sh -c '(sleep 1.3; echo held | gzip >held.gz) &' \
    : --host h1 sh -c '(sleep 1.3; echo free | gzip >free.gz) >/dev/null 2>&1 &' \
    : --host h2 bash -c 'exec > >(sleep 1.3; tee log); echo result'
  expect_equal "$output" result
  expect_equal "$(zcat held.gz free.gz | cat - log | xargs)" "held free result"
}

test_the_time_counts_from_the_last_rank_of_the_job() {
  PLAIT_CHILD_TIMEOUT=0.1 expect_success mpirun --host h1 sh -c '(sleep 1.3; echo late; touch said) &' \
    : --host h2 sh -c 'until [ -e said ]; do sleep 0.05; done'
  expect_line '^late$'
}

test_what_is_ended_is_named() {
  cp "$(command -v sleep)" lingerer
  PLAIT_CHILD_TIMEOUT=0.2 expect_success mpirun --host h1,h2 bash -c 'exec &>/dev/null
    setsid sh -c "./lingerer 987 & echo \$! >pid$PMI_RANK; wait" &
    until grep -qs lingerer "/proc/$(cat pid$PMI_RANK)/comm"; do :; done' : --host head true
  expect_line '^mpirun: ended lingerer, sh on h1, h2, which the ranks had left running for 0.2 s.*PLAIT_CHILD_TIMEOUT$'
  expect_lines 1 .
  [[ ! -e /proc/$(<pid0) ]] || fail "it is still running"
}

test_an_endless_writer_is_ended_behind_a_slow_reader() {
  # shellcheck disable=SC2016
  PLAIT_CHILD_TIMEOUT=0.2 expect_success bash -o pipefail -c \
    'mpirun -n 1 sh -c "yes & exit 0" | while (($(head -c 1M | wc -c) > 0)); do sleep 0.01; done'
  expect_output "ended yes on head"
}

# A race, so it takes many jobs.
test_a_rank_may_end_while_the_next_starts() {
  expect_success bash -c 'for _ in {1..150}; do mpirun --host h1:2,h2:2 true || exit; done'
}

test_a_failed_job_does_not_wait() {
  expect_status 3 mpirun -n 1 sh -c 'sleep 987 & exit 3'
  expect_equal "$output" "mpirun: rank 0 on head exited with status 3"
  expect_status 5 mpirun -n 2 sh -c 'sleep 987 >/dev/null 2>&1 & exec launch_probe late 0 5'
  expect_no_output PLAIT_CHILD_TIMEOUT
  expect_nothing_left
}

test_a_signal_ends_the_wait() {
  start_job mpirun -n 1 sh -c '(while [ -e /proc/$$ ]; do sleep 0.05; done; echo alone; exec sleep 987 >&- 2>&-) &'
  await_lines 1 alone
  kill -TERM "$job"
  await_job 143
  expect_nothing_left
}

test_the_others_run_on_if_asked() {
  local way script='[ $PMI_RANK = 0 ] || exit 3; until grep -q "job goes on" job; do sleep 0.05; done; echo ran on'
  for way in '0 --mca orte_abort_on_non_zero_status 0' '0 --prtemca state_base_error_non_zero_exit false' \
    '0 --runtime-options error-nonzero-status=false' '3 --no-abort-on-failure'; do
    # shellcheck disable=SC2086 # several words
    start_job mpirun -n 2 ${way#* } sh -c "$script"
    await_job "${way%% *}"
    expect_output $'mpirun: rank 1 on head exited with status 3; the job goes on, as was asked\nran on'
  done
}

test_ranks_that_would_wait_for_ever_do_not_run_on() {
  export OMPI_MCA_orte_abort_on_non_zero_status=0
  expect_status 7 mpirun -n 3 launch_probe exit 2 7
  expect_status 1 mpirun -n 2 launch_probe : -n 1 false
  expect_output "rank 2 on head exited without calling MPI_Init"
  expect_status 137 mpirun -n 1 sh -c 'kill -KILL $$'
  expect_status 1 mpirun -n 1 --runtime-options error-nonzero-status false
}

test_all_statuses_are_listed() {
  expect_success mpirun --host h1:2,h2 -print-all-exitcodes --rtos error-nonzero-status=0 sh -c 'exit $PMI_RANK'
  expect_line '^mpirun: Exit codes: \[h1\] 0,1 \[h2\] 2$'
}

# It replaces the hosts, so its name puts it last.
test_when_ssh_forms_a_tree_only_the_ranks_children_count() {
  make_hosts 34
  expect_success mpirun --host 'h[1-34]' sh -c '[ $PMI_RANK != 0 ] || (sleep 1; touch late) >/dev/null 2>&1 &'
  expect_equal "$output" ""
  [[ -e late ]] || fail "the child was ended"
}

run_tests "$@"
