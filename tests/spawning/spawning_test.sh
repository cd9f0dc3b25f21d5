#!/bin/bash
# Jobs that ranks spawn: where they run, how they fail, and how they end.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/../launch/jobs.sh"
cd "$scratch"
make_hosts 3
unset KUBERNETES_SERVICE_HOST # or a name that does not resolve would be waited for
readonly probe=service_probe
readonly child=("$probe" init where finalize end)
# A lone process looks for mpirun beside itself.
mkdir bin && cp "$(command -v $probe)" bin/lone && ln -s "$(command -v mpirun)" bin

no_probe_is_left() { ! grep -qsaE 'service_prob[e]|spawn-fo[r]' /proc/[0-9]*/cmdline; }

test_children_take_the_free_slots_of_all_hosts_and_spawn_in_turn() {
  : >/run/bed/ssh.log
  expect_success mpirun --host h1:2,h2:2,head -n 1 $probe init universe \
    spawn:2 $probe init where await:hosts-go finalize and:1 $probe init where \
    spawn:1 "${child[@]}" touch:hosts-go finalize end await:hosts-go finalize
  expect_sorted "$(printf '%s|' "0.0 started 2 1" "0.0 universe 5" "1.0 of 3 on h1 in scratch runs program 0 for 'a port'" \
    "1.1 of 3 on h2 in scratch runs program 0 for 'a port'" "1.2 of 3 on h2 in scratch runs program 1 for 'a port'" \
    "1.2 started 1")2.0 of 1 on head in scratch runs program 0 for 'a port'"
  expect_equal "$(wc -l </run/bed/ssh.log)" 2
}

test_what_children_inherit_and_the_keys_that_change_it() {
  mkdir -p here/tools here/there
  printf '#!/bin/sh\necho "$A $B ${PWD##*/} $(cat) $(ulimit -n)"; exec %s init finalize\n' $probe >here/tools/show
  chmod +x here/tools/show
  ulimit -Sn 500
  expect_success bash -c 'echo typed | "$@"' - mpirun -x A=1 -x B=1 -n 1 env -C here $probe init spawn:1 tools/show end \
    spawn:1 wdir=there path=tools $'env=B=2 3\nC=' show end spawn:1 wdir=there host=h3 arch=sun tools/show end \
    spawn:1 arch=sun tools/show end finalize
  expect_lines 2 "^1 1 here  500$"
  expect_line "^1 2 3 there  500$"
  expect_line "^1 1 there  [0-9]+$"
  expect_lines 1 "^mpirun: the spawn key arch .* is ignored"
}

test_a_spawn_that_fails_leaves_the_parent_alone() {
  PLAIT_SSH=false expect_success mpirun -n 1 $probe init spawn:1 $probe init and:1 ./missing end spawn:2 $probe 1@exit:0 init end \
    spawn:2 $probe 1@die init end spawn:1 host=nowhere true end spawn:1 wdir=/missing true end spawn:1 soft=x true end \
    hold spawn:2 $probe init 1@abort:4 pause end spawn:1 "${child[@]}" finalize
  expect_output "failure: cannot start ./missing as rank 1 of job 1 on head: there is no such file in $scratch"
  expect_output "failure: cannot spawn $probe: rank 1 of job 2 on head exited without calling MPI_Init"
  expect_output "rank 1 of job 3 on head was killed by signal 9"
  expect_output "failure: cannot start on nowhere"
  expect_output "there is no directory /missing"
  expect_output "the key soft is 'x'"
  expect_output "failure: cannot spawn $probe: rank 1 of job 6 on head aborted the job with code 4"
  expect_line "^7.0 of 1 on head"
  expect_no_output "mpirun:"
}

test_a_second_pool_waits_for_the_slots_of_the_first() {
  PLAIT_CHILD_TIMEOUT=100 expect_success mpirun --host head:3 --nooversubscribe -n 1 $probe init spawn:3 true end \
    times:3 spawn:8 soft=1:8 sh -c "$probe init finalize; sleep 0.05" end finalize
  expect_output "3 ranks do not fit: --nooversubscribe leaves room for 2"
  expect_lines 3 "started 2$"
  PLAIT_CHILD_TIMEOUT=0.05 expect_success mpirun --host head:2 --nooversubscribe -n 1 $probe init \
    spawn:1 $probe init await:refused finalize end spawn:1 true end touch:refused finalize
  expect_output "1 rank does not fit"
}

test_children_outlive_their_parent_and_any_failure_ends_all() {
  expect_status 3 mpirun --tag-output -n 1 sh -c "$probe init spawn:1 $probe init await:gone say:late finalize exit:3 end finalize
    touch gone"
  expect_output "[2,0]<stdout>:1.0 late"
  # Whether the failure or the closing of the line comes first, somebody learns of it.
  expect_status 6 mpirun -n 1 $probe init spawn:1 $probe init abort:6 pause end pause
  expect_sorted "0.0 started 1|mpirun: rank 0 of job 1 on head aborted the job with code 6"
  no_probe_is_left || fail "a rank is left"
}

test_reports_and_signals_reach_all_jobs() {
  start_job mpirun -n 1 $probe init spawn:2 host=h1 $probe init pause end finalize
  await_lines 1 started
  kill -QUIT "$job"
  await_lines 1 "job 1, spawned as $probe:"
  kill -TERM "$job"
  await_job 143
  expect_output "ranks 0-1: outside MPI"
  expect_line "rank [01] of job 1 on h1 was killed by signal 15"
}

test_jobs_do_not_overwrite_each_others_files() {
  expect_success mpirun -outfile-pattern shared.%r -n 1 $probe init say:first spawn:1 $probe init say:second finalize end finalize
  expect_equal "$(sort shared.0 | xargs)" "0.0 first 0.0 started 1 1.0 second"
}

descriptors_of() { find "/proc/$1/fd" -mindepth 1 | wc -l; }
has_descriptors() { [[ "$(descriptors_of "$job") $(descriptors_of "$(daemon_process 0)")" == "$1" ]]; }

test_threads_spawn_behind_a_wrapper_and_descriptors_come_back() {
  start_job mpirun -n 1 bash -c 'echo started 0 $$ $PPID; eval "exec $PMI_FD>&-"; exec "$@"' - $probe init say:ready \
    await:begin threads:4 times:5 spawn:1 $probe init finalize end say:done await:counted finalize
  await_lines 1 ready
  local before
  before="$(descriptors_of "$job") $(descriptors_of "$(daemon_process 0)")"
  touch begin
  await_lines 1 "done"
  wait_until 30 has_descriptors "$before"
  touch counted
  await_job 0
  expect_lines 20 "^0.0 started 1$"
}

test_the_universe_is_the_slots() {
  local cores
  cores=$(mpirun echo | wc -l)
  expect_success mpirun -n 1 $probe universe
  expect_output "universe $cores"
  expect_success bin/lone universe
  expect_output "universe $cores"
  expect_success mpirun -usize 77 -n 1 $probe init spawn:1 $probe init universe finalize end universe finalize
  expect_lines 2 "universe 77"
  SLURM_TASKS_PER_NODE='4(x2),3' expect_success bin/lone universe
  expect_output "universe 11"
}

test_a_lone_process_waits_for_its_children_as_it_exits() {
  bin/lone spawn:1 ./missing end spawn:1 host=h2 "${child[@]}" \
    threads:2 spawn:1 sh -c "$probe init finalize; sleep 0.05; echo late" end finalize >lone.out
  no_probe_is_left || fail "a process is left"
  output=$(<lone.out)
  expect_output "failure: cannot start ./missing"
  expect_line "^2.0 of 1 on h2 "
  expect_lines 2 "^late$"
}

test_a_lone_process_and_its_children_fail_together() {
  expect_status 137 bin/lone spawn:1 $probe init pause end die
  wait_until 30 no_probe_is_left
  expect_status 2 bin/lone spawn:1 $probe init pause end exit:2
  no_probe_is_left || fail "a process is left"
  expect_status 143 bin/lone spawn:1 $probe init die end pause
  expect_output "rank 0 of job 1 on head was killed by signal 9"
}

run_tests "$@"
