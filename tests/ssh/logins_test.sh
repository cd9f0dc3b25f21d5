#!/bin/bash
# How mpirun logs in through OpenSSH, and what it does when a real sshd drops or refuses it.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/../launch/jobs.sh"
# shellcheck source=tests/ssh/sshd.sh
source "$(dirname "$0")/sshd.sh"
cd "$scratch"
make_hosts 3
for host in "${hosts[@]}"; do start_sshd "$host" 22 -o MaxStartups=100; done

# outlast_a_full_sshd PORT COMMAND...: the command starts while that sshd on h1 has no room for another login.
outlast_a_full_sshd() {
  local stranger
  start_sshd h1 "$1" -o MaxStartups=1
  exec {stranger}<>"/dev/tcp/h1/$1"
  read -r -u "$stranger"
  start_job "${@:2}" {stranger}<&-
  await_lines 1 "before the login.*; trying again"
  exec {stranger}<&-
  await_job 0
}

test_a_login_beyond_max_startups_is_tried_again() {
  outlast_a_full_sshd 2201 mpirun --mca plm_rsh_args "-p 2201" --host h1 hostname
  expect_line '^h1$'
}

test_so_is_one_that_a_jump_host_drops() {
  configure_ssh "Host h2 h3" "ProxyJump h1:2202"
  outlast_a_full_sshd 2202 mpirun --host h2,h3 hostname
  expect_lines 2 '^h[23]$'
}

test_a_quoted_option_arrives_whole() {
  expect_success mpirun -bootstrap-exec-args "-o \"ProxyCommand $PLAIT_SSH -W %h:%p h1\"" --host h2 \
    sh -c 'echo "${SSH_CLIENT%% *}"'
  expect_equal "$output" 10.1.0.1
}

test_an_sshd_that_starts_late_is_waited_for() {
  HYDRA_LAUNCHER_EXTRA_ARGS="-p 2203" start_job mpirun --host h2 hostname
  await_lines 1 "cannot log in to h2 yet: it refuses ssh's connection; trying again for up to 10 s"
  start_sshd h2 2203
  await_job 0
  expect_line '^h2$'
}

test_a_host_file_gives_each_host_its_port() {
  start_sshd h2 2205
  printf 'h1 slots=1\nh2 slots=1 port=2205\n' >ports
  expect_success env PLAIT_SSH_ARGS="-p 22" mpirun --hostfile ports sh -c 'echo "$(hostname) ${SSH_CLIENT##* }"'
  expect_sorted "h1 22|h2 2205"
}

test_a_misspelt_host_is_given_up() {
  expect_status 1 mpirun --host h1,hh2 true
  expect_output "cannot start on hh2: ssh exited with status 255"
  expect_output "check the host's name"
}

test_a_failure_after_the_login_is_not_tried_again() {
  start_sshd h2 2204 -o 'ForceCommand=cat >/dev/null; echo Connection refused; exit 255'
  expect_status 1 env PLAIT_SSH_ARGS="-p 2204" mpirun --host h2 true
  expect_no_output "trying again"
  expect_equal "$(grep -c Accepted h2-2204.log)" 1
}

test_no_password_is_asked_for_or_sent_unless_the_user_wants_that() {
  printf '#!/bin/sh\ntouch %s/asked\necho wrong\n' "$scratch" >askpass && chmod +x askpass
  export DISPLAY=:99 SSH_ASKPASS=$scratch/askpass
  : >h2-22.log
  expect_status 1 mpirun --host stranger@h2 true
  expect_output "mpirun asks for no password"
  expect_equal "$(grep -c '^Invalid user' h2-22.log) $(grep -c '^Failed' h2-22.log)" "1 0"
  expect_status 1 env PLAIT_SSH_ARGS="-J stranger@h1" mpirun --host h2 true
  expect_no_output "trying again"
  [[ ! -e asked ]] || fail "a prompt was shown"

  configure_ssh "Host h2" "BatchMode no" "NumberOfPasswordPrompts 1"
  expect_status 1 mpirun --host stranger@h2 true
  [[ -e asked ]] || fail "the user's BatchMode has lost"
}

test_an_unknown_host_key_is_explained() {
  expect_status 1 env PLAIT_SSH_ARGS="-o UserKnownHostsFile=/dev/null" mpirun --host h1 true
  expect_output "StrictHostKeyChecking=accept-new"
}

test_another_session_outlives_the_job_under_control_master() {
  local session
  configure_ssh "ControlMaster auto" "ControlPath $scratch/master-%h"
  start_job mpirun --host h3 sh -c 'echo ready; until [ -e opened ]; do sleep 0.05; done'
  await_lines 1 ready
  $PLAIT_SSH h3 "cd $scratch; touch opened; until [ -e ended ]; do sleep 0.05; done; echo alive" >session &
  session=$!
  await_job 0
  # The session is the master now, and a job may use it.
  : >h3-22.log
  expect_success mpirun --host h3 true
  expect_equal "$(grep -c Accepted h3-22.log)" 0
  touch ended
  wait "$session"
  expect_equal "$(<session)" alive
}

test_a_persistent_master_serves_the_next_job() {
  configure_ssh "ControlMaster auto" "ControlPath $scratch/persistent-%h" "ControlPersist 600"
  : >h3-22.log
  expect_success mpirun --host h3 true
  expect_success mpirun --host h3 true
  expect_equal "$(grep -c Accepted h3-22.log)" 1
  $PLAIT_SSH -q -O exit h3
}

test_a_host_that_drops_all_packets_is_named_with_the_cause() {
  trap 'restore_rail h2 1' EXIT
  drop_arrivals h2 1 tcp dport 22
  expect_status 1 env PLAIT_CONNECT_TIMEOUT=1 mpirun --host h2 true
  expect_line "connect to host h2 port 22: Connection timed out"
}

# h1 is to start the 33rd host. Those between are all h2, under other names.
pass_a_firewall_in_the_tree() {
  expect_success env PLAIT_HOST_TIMEOUT=$((20 * scale)) PLAIT_CONNECT_TIMEOUT=1000 \
    mpirun --bind-to none --host 'h1,alias[1-31],h3' hostname
  expect_lines 33 '^h[123]$'
  expect_output "has not reached h3 by ssh"
}

test_mpirun_logs_in_itself_where_a_firewall_stops_the_tree() {
  trap 'restore_rail h3 1' EXIT
  configure_ssh "Host alias*" "HostName h2"
  drop_arrivals h3 1 ip saddr 10.1.0.1 tcp dport 22
  at_some_scale pass_a_firewall_in_the_tree
  expect_nothing_left
}

run_tests "$@"
