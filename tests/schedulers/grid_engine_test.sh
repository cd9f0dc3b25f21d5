#!/bin/bash
# mpirun under a real Grid Engine, with its master on `head` and jobs on two hosts.
# shellcheck disable=SC2016 # the jobs expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/../launch/jobs.sh"
cd "$scratch"
require_commands sge_qmaster sge_execd qconf qsub qrsh
require_real_root

readonly packaged=/usr/share/gridengine tools=/usr/lib/gridengine
export SGE_ROOT=/run/sge SGE_CELL=default

# The cluster belongs to root, which may also run jobs.
make_cell() {
  local common=$SGE_ROOT/default/common
  mkdir -p "$common" "$SGE_ROOT"/{spooldb,qmaster/job_scripts,execd} /run/gridengine
  ln -s /var/lib/gridengine/{bin,lib,util,utilbin} "$SGE_ROOT"
  echo head >"$common/act_qmaster"
  sed "s|/var/spool/gridengine|$SGE_ROOT|; s|sgeadmin|none|" $packaged/default-bootstrap >"$common/bootstrap"
  sed -E "s|/var/spool/gridengine|$SGE_ROOT|; s|^(min_[ug]id).*|\1 0|; s|^mailer.*|mailer /bin/true|
          s|^login_shells.*|login_shells none|; s|^load_report_time.*|load_report_time 0:0:1|" \
    $packaged/default-configuration >configuration
  $tools/spoolinit berkeleydb libspoolb "$SGE_ROOT/spooldb" init
  $tools/spooldefaults configuration configuration
  $tools/spooldefaults complexes $packaged/util/resources/centry
  $tools/spooldefaults usersets $packaged/util/resources/usersets
  $tools/spooldefaults managers root
}

# add_parallel_environment NAME SLOTS_PER_HOST CONTROL_SLAVES
add_parallel_environment() {
  printf '%s\n' "pe_name $1" "slots 99" "user_lists NONE" "xuser_lists NONE" "start_proc_args NONE" \
    "stop_proc_args NONE" "allocation_rule $2" "control_slaves $3" "job_is_first_task TRUE" "urgency_slots min" \
    "accounting_summary FALSE" "qsort_args NONE" >parallel_environment
  qconf -Ap parallel_environment
}

# add_queue HOST: a queue for each host, so that their temporary folders have different names.
add_queue() {
  qconf -sq | sed -E "s|^qname.*|qname on_$1|; s|^hostlist.*|hostlist $1|; s|^slots.*|slots 16|
    s|^pe_list.*|pe_list tight single loose|; s|^load_thresholds.*|load_thresholds NONE|
    s|^tmpdir.*|tmpdir $TMPDIR|" >queue
  qconf -Aq queue
}

hosts_have_reported() { [[ $(qstat -f | grep -c ' lx-[a-z0-9]* *$') == 2 ]]; }

start_grid_engine() {
  local host
  make_cell
  sge_qmaster
  wait_until 60 qconf -sh
  qconf -as head
  qconf -ssconf | sed -E 's|^schedule_interval.*|schedule_interval 0:0:1|' >scheduler
  qconf -Msconf scheduler
  add_parallel_environment tight 2 TRUE
  add_parallel_environment single 1 TRUE
  add_parallel_environment loose 2 FALSE
  for host in "${hosts[@]}"; do
    qconf -ah "$host"
    add_queue "$host"
    on "$host" sge_execd
  done
  wait_until 60 hosts_have_reported
}

# batch PARALLEL_ENVIRONMENT SLOTS SCRIPT: runs a script that must succeed, and leaves what it printed in $output.
batch() {
  rm -f batch.*
  printf 'PATH=%q\n%s\necho $? >batch.status\n' "$PATH" "$3" >batch.sh
  qsub -pe "$1" "$2" -S /bin/bash -cwd -j y -o batch.out -v PLAIT_SSH batch.sh >/dev/null
  wait_until 120 test -s batch.status
  output=$(<batch.out)
  [[ $(<batch.status) == 0 ]] || fail "the batch script failed:"$'\n'"$output"
}

make_hosts 2
start_grid_engine >setup.log 2>&1 || fail "Grid Engine did not start:"$'\n'"$(<setup.log)"

test_a_job_runs_on_two_hosts() {
  PLAIT_SSH=false batch tight 4 'mpirun launch_probe
    echo typed | mpirun --stdin 2 cat
    mpirun -N 1 sh -c "test -d \$TMP && echo \$(hostname) \$QUEUE \${TMP##*.}"
    mpirun launch_probe exit 3 7 >failure 2>&1; echo "status $?"'
  expect_one_job 4
  expect_lines 2 "^rank . of 4 .* on h1 "
  expect_lines 2 "^rank . of 4 .* on h2 "
  expect_lines 1 "^typed$"
  expect_lines 2 '^(h[12]) on_\1 on_\1$'
  expect_line "^status 7$"
  expect_no_output "mpirun:"
}

# Grid Engine ends the batch job if one of its tasks is killed, and each task takes one of a host's slots.
test_the_script_goes_on_after_a_killed_mpirun() {
  PLAIT_SSH=false batch single 2 'mpirun sh -c "touch started.\$PMI_RANK; exec sleep 987" & disown
    until [ -e started.0 ] && [ -e started.1 ]; do sleep 0.05; done
    kill -KILL $!
    while pgrep -x -r D,R,S qrsh >/dev/null; do sleep 0.05; done
    mpirun hostname && mpirun hostname'
  expect_sorted "h1|h1|h2|h2"
  expect_equal "$(grep "killing job" "$SGE_ROOT/qmaster/messages")" ""
  expect_nothing_left
}

test_without_control_of_slaves_ssh_is_used() {
  batch loose 4 'mpirun hostname'
  expect_line "^mpirun: other hosts are reached by ssh, .* loose has control_slaves FALSE"
  expect_lines 4 "^h[12]$"
}

run_tests "$@"
