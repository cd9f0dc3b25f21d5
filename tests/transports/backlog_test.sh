#!/bin/bash
# Busy is not dead: a listener whose backlog is full delays a job, and a firewall still ends it.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/transports/gates.sh
source "$(dirname "$0")/gates.sh"

export PLAIT_CONNECT_TIMEOUT=3
readonly past_the_timeout=5

shrink_backlog() { on "$1" sh -c 'echo 1 >/proc/sys/net/core/somaxconn'; }

tcp_backlog_has_overflowed() {
  # shellcheck disable=SC2016
  on "$1" awk '/^TcpExt/ { for (i = 2; i <= NF; i++) if (!column && $i == "ListenOverflows") column = i
                           count = $column }
               END { exit count == 0 }' /proc/net/netstat
}

unix_backlog_is_full() { on "$1" ss -Hxl | awk '/@plait-[0-9a-f]+ / && $3 > $4 { found = 1 } END { exit !found }'; }

# Rank 0 is on h1, and is stopped or has no progress thread. Five others call it.
outlast_a_full_tcp_backlog() {
  open_gates 1 2 3 4 5
  wait_until 60 tcp_backlog_has_overflowed h1
  sleep "$past_the_timeout"
  kill -CONT "$(<"$gates/waiting.0")"
  open_gates 0
  expect_gated_job_succeeds
  expect_no_output warning
}

test_tcp_waits_for_a_root_that_computes() {
  make_hosts 2 --family 6
  shrink_backlog h1
  PLAIT_PROGRESS_THREADS=0 start_gated_job 6 --host h1:1,h2:5 gated_gather "$gates" 0
  outlast_a_full_tcp_backlog
}

test_tcp_waits_for_a_root_that_is_stopped() {
  make_hosts 2
  shrink_backlog h1
  start_gated_job 6 --host h1:1,h2:5 gated_gather "$gates" 0
  kill -STOP "$(<"$gates/waiting.0")"
  outlast_a_full_tcp_backlog
}

test_tcp_waits_on_devices_that_share_a_subnet() {
  make_hosts 2 --rails 2 --one-subnet
  shrink_backlog h1
  PLAIT_PROGRESS_THREADS=0 start_gated_job 6 --host h1:1,h2:5 gated_gather "$gates" 0
  outlast_a_full_tcp_backlog
}

test_a_firewall_on_the_roots_port_is_still_an_error() {
  make_hosts 2
  PLAIT_TCP_PORTS=50000-50001 start_gated_job 2 --host h1,h2 gated_gather "$gates" 0
  drop_arrivals h1 1 tcp dport 50000-50001
  open_gates 0 1
  await_gated_job
  ((status != 0)) || fail "the job succeeded: $output"
  expect_line "No answer.*Check firewalls"
}

test_shared_memory_waits_for_a_root_that_is_stopped() {
  local transports
  make_hosts 1
  shrink_backlog h1
  for transports in shm shm,tcp; do
    PLAIT_TRANSPORTS=$transports PLAIT_VERBOSE=1 start_gated_job 6 --host h1:6 gated_gather "$gates" 0
    kill -STOP "$(<"$gates/waiting.0")"
    open_gates 1 2 3 4 5
    wait_until 60 unix_backlog_is_full h1
    sleep 1 # for the other three to call
    kill -CONT "$(<"$gates/waiting.0")"
    open_gates 0
    expect_gated_job_succeeds
    expect_no_output warning
    expect_no_output "rail tcp"
  done
}

test_daemons_wait_for_an_mpirun_that_is_stopped() {
  make_hosts 5
  # shellcheck disable=SC2064 # the value from before is wanted
  trap "echo $(</proc/sys/net/core/somaxconn) >/proc/sys/net/core/somaxconn" EXIT
  shrink_backlog head
  cd "$scratch"
  # shellcheck disable=SC2016
  printf '#!/bin/sh\ntouch "ssh.$$"; until [ -e go ]; do sleep 0.05; done; exec %s "$@"\n' "$PLAIT_SSH" >late-ssh
  chmod +x late-ssh
  PLAIT_SSH=$scratch/late-ssh mpirun --host h1,h2,h3,h4,h5 hostname >log 2>&1 &
  local job=$!
  # shellcheck disable=SC2016
  wait_until 60 sh -c '[ "$(ls ssh.* 2>/dev/null | wc -l)" = 5 ]'
  kill -STOP "$job"
  touch go
  wait_until 60 tcp_backlog_has_overflowed head
  sleep "$past_the_timeout"
  kill -CONT "$job"
  wait "$job" || fail "the job failed: $(<log)"
  expect_equal "$(sort log | xargs)" "h1 h2 h3 h4 h5"
}

run_tests "$@"
