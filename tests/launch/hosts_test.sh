#!/bin/bash
# mpirun across test hosts, through the stand-in for ssh.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/jobs.sh"
cd "$scratch"
make_hosts 3 --rails 2
unset KUBERNETES_SERVICE_HOST # or a name that does not resolve would be waited for

test_ranks_meet_across_hosts() {
  expect_success on h1 mpirun --host h1:2,h2:2,h3 launch_probe 5000
  expect_one_job 5
  expect_lines 2 "^rank [23] .* on h2 "
  ! grep -q "$(grep -Eom1 '[0-9a-f]{64}' <<<"$output")" /run/bed/ssh.log || fail "the secret is on a command line"
}

test_arguments_variables_and_directory_arrive_as_they_are() {
  local text=$'a b\t"c" \'d\' $HOME `id` \\ *\n;e' folder="$scratch/it's \$here"
  mkdir -p "$folder/bin" && cd "$folder"
  cp "$(command -v mpirun)" bin
  expect_success env CARRIED="$text" bin/mpirun --host h2 -x "GIVEN=$text" \
    sh -c 'printf "%s|" "$1" "$2" "$CARRIED" "$GIVEN" "$PWD"' - "$text" ""
  expect_equal "$output" "$text||$text|$text|$folder|"
}

test_a_host_keeps_its_own_gpus_and_name() {
  expect_success on h1 env CUDA_VISIBLE_DEVICES=3 HOSTNAME=h1 mpirun --host h1,h2 \
    sh -c 'echo "$(hostname) ${CUDA_VISIBLE_DEVICES-all} ${HOSTNAME-}."'
  expect_sorted "h1 3 h1.|h2 all ."
}

test_input_reaches_a_remote_rank() {
  head -c 10M /dev/urandom >bytes
  # shellcheck disable=SC2094 # cmp only reads it
  mpirun --host h2,h3 cat <bytes | cmp - bytes
}

test_a_remote_failure_names_its_host() {
  expect_status 7 mpirun --host h1,h2,h3 launch_probe exit 2 7
  expect_equal "$output" "mpirun: rank 2 on h3 exited with status 7"
  expect_status 1 mpirun --host h1,nowhere launch_probe
  expect_output $'cannot start on nowhere: '"$PLAIT_SSH"$' exited with status 255\n  ssh: Could not resolve hostname'
  expect_status 1 env PLAIT_SSH="$PLAIT_SSH -n" mpirun --host h1 true
  expect_output "the remote shell must pass standard input on"
  expect_status 1 env PLAIT_SSH=no-such-shell mpirun --host h1 true
  expect_output "no-such-shell is not found"
  expect_nothing_left
}

test_a_shell_that_hangs_ends_the_job() {
  printf '#!/bin/sh\necho "still connecting"\nsleep 987\n' >slow-ssh && chmod +x slow-ssh
  expect_status 1 env PLAIT_SSH=./slow-ssh PLAIT_HOST_TIMEOUT=0.5 mpirun --host h1 true
  expect_output $'cannot start on h1: no daemon has called after 0.5 s (PLAIT_HOST_TIMEOUT)\n  still connecting'
  expect_nothing_left
}

test_a_dead_address_costs_nothing_and_a_firewall_is_explained() {
  trap 'restore_rail h2 1; restore_rail h2 2' EXIT
  cut_rail_silently h2 1
  expect_success env PLAIT_CONNECT_TIMEOUT=1000 mpirun --host h1,h2 launch_probe
  expect_one_job 2
  drop_arrivals h2 2 tcp sport 50000
  expect_status 1 env PLAIT_CONNECT_TIMEOUT=0.3 PLAIT_TCP_PORTS=50000 mpirun --host h2 true
  expect_line "cannot reach mpirun at .*10.2.0.254:50000 \(Connection timed out\).*PLAIT_TCP_PORTS"
}

test_a_daemon_gives_up_on_a_port_that_never_answers() {
  rm -f go
  PLAIT_TCP_PORTS=50000 start_job mpirun --host h1 sh -c 'echo ready; until [ -e go ]; do sleep 0.05; done'
  await_lines 1 ready
  kill -STOP "$job"
  expect_status 1 bash -c 'printf "%064d\n" 0 | mpirun --daemon 0 127.0.0.1 50000 0.2'
  kill -CONT "$job"
  expect_output "127.0.0.1:50000 has answered none of 30 calls"
  touch go
  await_job 0
}

test_strangers_do_not_disturb_a_job() {
  rm -f go
  PLAIT_TCP_PORTS=50000 start_job mpirun --host h1 sh -c 'echo ready; until [ -e go ]; do sleep 0.05; done; echo done'
  await_lines 1 ready
  exec {silent}<>/dev/tcp/127.0.0.1/50000
  head -c 5000 /dev/urandom >/dev/tcp/127.0.0.1/50000 || true
  expect_status 1 bash -c 'printf "%064d\n" 0 | mpirun --daemon 0 127.0.0.1 50000 10'
  expect_output "cannot reach mpirun"
  touch go
  await_job 0
  exec {silent}<&-
  expect_equal "$output" $'ready\ndone'
}

control_rail_of() { on "$1" ss -Htn state established | sed -En 's/.* \[?(::ffff:)?10\.([12])\.0\.254.*/\2/p'; }
control_uses_rail() { [[ $(control_rail_of h2) == "$1" ]]; }

test_the_job_survives_the_loss_of_either_rail() {
  trap 'restore_rail h2 1; restore_rail h2 2' EXIT
  local cut rail count=0
  rm -f stop
  PLAIT_HOST_TIMEOUT=4 start_job mpirun --host h2 bash -c 'until [ -e stop ]; do echo $((++n)); sleep 0.01; done'
  for cut in cut_rail_silently cut_rail_loudly; do
    await_lines $((count + 5)) .
    rail=$(control_rail_of h2)
    "$cut" h2 "$rail"
    wait_until 30 control_uses_rail $((3 - rail))
    count=$(wc -l <"$scratch/job")
    restore_rail h2 "$rail"
  done
  touch stop
  await_job 0
  expect_equal "$output" "$(seq "$(wc -l <"$scratch/job")")"
}

test_a_silent_host_ends_the_job() {
  trap 'restore_rail h2 1; restore_rail h2 2' EXIT
  # This shell keeps the daemon out of mpirun's reach, as a real one does.
  printf '#!/bin/sh\nsetsid --fork --wait %s "$@"\n' "$PLAIT_SSH" >far-ssh && chmod +x far-ssh
  PLAIT_SSH=./far-ssh PLAIT_HOST_TIMEOUT=2 start_job mpirun --host h1,h2 "${stubborn_rank[@]}"
  await_lines 2 started
  cut_rail_silently h2 1
  cut_rail_silently h2 2
  await_job 1
  expect_output "h2 has been silent for 2 s"
  expect_nothing_left
}

# It replaces the hosts, so its name puts it last.
test_when_there_are_100_hosts_ssh_forms_a_tree() {
  make_hosts 100 --family 6
  : >/run/bed/ssh.log
  expect_success mpirun --host 'h[1-100]' launch_probe
  expect_one_job 100
  expect_equal "$(cut -d' ' -f1 /run/bed/ssh.log | sort | uniq -c | xargs)" "32 h1 32 h2 4 h3 32 head"

  : >/run/bed/ssh.log
  expect_success mpirun --mca plm_rsh_no_tree_spawn 1 --host 'h[1-34]' true
  expect_equal "$(cut -d' ' -f1 /run/bed/ssh.log | uniq -c | xargs)" "34 head"

  printf '#!/bin/sh\n[ "$(hostname)" = head ] || exit 255\nexec %s "$@"\n' "$PLAIT_SSH" >head-only && chmod +x head-only
  expect_success env PLAIT_SSH="$PWD/head-only" mpirun --host 'h[1-34]' launch_probe
  expect_one_job 34
  expect_nothing_left
}

run_tests "$@"
