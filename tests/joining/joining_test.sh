#!/usr/bin/env bash
# Jobs that spawn and connect, on one host and on several.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"

make_hosts 2 --rails 2
export HOME=$scratch

# expect_scene [mpirun option]... -- SCENE [ARGUMENT]...
expect_scene() {
  local options=()
  while [[ $1 != -- ]]; do options+=("$1") && shift; done
  expect_success mpirun --oversubscribe "${options[@]}" joining-scenes "${@:2}"
  expect_line "^$2 has ended$"
  expect_no_output plait:
}

# start_server COMMAND...: sets $server and $port.
start_server() {
  HOME=$(mktemp -d)
  rm -f "$scratch/server.log"
  timeout 180 "$@" &>"$scratch/server.log" &
  server=$!
  wait_until 60 grep -sq '^port ' "$scratch/server.log"
  port=$(sed -n 's/^port //p' "$scratch/server.log")
}

await_server() {
  wait "$server" || fail "the server failed: $(<"$scratch/server.log")"
  output=$(<"$scratch/server.log")
}

test_a_lone_process_spawns() {
  expect_success joining-scenes parents 2
  expect_lines 1 "^child has ended$"
  expect_no_output plait:
}

test_a_lone_process_flushes_its_files_and_exits_as_its_children_do() {
  cd "$scratch"
  expect_status 7 joining-scenes hasty_parent
}

test_children_spawn_in_turn() { expect_scene -n 2 -- grandparents; }

test_children_on_other_hosts_are_reached_over_every_rail() {
  PLAIT_VERBOSE=2 expect_success mpirun --host h1:3,h2:2 -n 2 joining-scenes lasting_parents
  expect_line "rank 0 on h1: rail shm .* to rank 0 of job 1"
  expect_line "rank 0 of job 1 on h1: rail shm .* to rank 0 of job 0"
  expect_line "rank 0 on h1: rail tcp rail1 .* to rank 2 of job 1"
  expect_line "rank 0 on h1: rail tcp rail2 .* to rank 2 of job 1"
}

test_children_go_to_the_host_that_is_named() {
  expect_scene --host h1:3,h2:2 -n 1 -- parents 2 h2
  expect_lines 2 "^child [01] on h2$"
}

test_several_programs_and_a_soft_limit() {
  expect_scene -n 2 -- several_programs
  expect_lines 2 "^rank [01] runs program 0 with 'a b'$"
  expect_output "rank 2 runs program 1 with '\$HOME'"
}

test_the_parent_outlives_a_spawn_that_fails() {
  expect_scene -n 2 -- missing_program ./no-such-program true joining-scenes
  expect_line "cannot spawn joining-scenes: .*sessions alone"
  expect_line "cannot start ./no-such-program .*no such file"
  expect_line "cannot spawn true: .*MPI_Init"
}

test_a_child_that_crashes_at_once_ends_its_parent() {
  ulimit -c 0
  expect_failure mpirun -n 1 joining-scenes doomed_parent
  expect_line "rank 0 of job 1 on head was killed by signal 6"
  expect_failure joining-scenes doomed_parent
  expect_line "rank 0 of job [0-9] on head was killed by signal 6"
}

test_children_of_two_spawns_meet() { expect_scene --host h1:3,h2:3 -n 2 -- siblings; }

test_groups_know_a_process_in_any_communicator() { expect_scene -n 2 -- groups; }

test_a_merged_communicator_does_all_that_a_job_does() {
  local cases=(collectives reductions topologies point_to_point requests window one_sided file)
  expect_success mpirun --host h1:3,h2:1 -n 2 mpi-cases --grow "${cases[@]}"
  expect_line "^[1-9][0-9]* cases passed on 4 ranks$"
  PLAIT_CHECK=1 expect_success mpirun --oversubscribe -n 1 mpi-cases --grow collectives communicators windows \
    ^communicators/nonblocking_duplicates_cross # which takes MPI_COMM_WORLD for the same group
  expect_line "^[1-9][0-9]* cases passed on 3 ranks$"
}

test_descriptors_and_memory_come_back() {
  expect_scene --host h1,h2:2 -n 2 -- rounds 10
  expect_lines 2 "^0 more descriptors, (-?[0-9]{1,2}|-[0-9]+) more pages$"
}

test_jobs_disconnect_after_a_death() { expect_scene --with-ft ulfm -n 2 -- bereaved_parent; }

test_a_session_stays_connected_after_finalize() { expect_scene -n 1 -- lasting_session; }

test_threads_spawn_at_once() { expect_scene -n 2 -- threads 3; }

test_a_freed_communicator_still_delivers() {
  expect_scene -n 1 -- early_free
  PLAIT_TRANSPORTS=tcp expect_scene -n 1 -- early_free
}

test_separate_jobs_connect_by_a_published_name() {
  start_server mpirun --host h1,h2 joining-scenes server 3
  ((${#port} < 256)) || fail "$port is too long"
  expect_scene --host h2:2,h1:1 -- client
  expect_success on h2 joining-scenes client
  expect_scene -n 1 -- client "  $port"$'\r\n'
  await_server
  expect_equal "$(ls -A "$HOME/.plait/names")" ""
  expect_equal "$(stat -c %a "$HOME/.plait/names")" 700
}

test_a_port_admits_only_a_holder_of_its_name() {
  start_server joining-scenes server 1
  expect_failure joining-scenes client "plait:00000000000000000000000000000000${port:38}"
  expect_line "MPI_Comm_connect failed: .*not that port.*MPI_ERR_PORT"
  exec 3<>"/dev/tcp/127.0.0.1/$(cut -d: -f4 <<<"$port")"
  printf '%048d' 0 >&3
  expect_success joining-scenes client "$port"
  await_server
}

test_jobs_whose_collectives_differ_are_refused() {
  start_server joining-scenes server 1
  PLAIT_REPRODUCIBLE=1 expect_failure joining-scenes client
  expect_line "must run alike, but this one .*PLAIT_REPRODUCIBLE=1.*the other .*PLAIT_REPRODUCIBLE=0"
  ! wait "$server" || fail "the server went on"
}

test_the_name_of_a_crashed_server_is_gone() {
  start_server joining-scenes server 1
  kill "$server"
  wait "$server" || true
  expect_failure joining-scenes client
  expect_line "MPI_Lookup_name failed: .*is not published.*MPI_ERR_NAME"
}

test_a_server_notices_that_its_client_has_died() {
  export PLAIT_RECONNECT_TIMEOUT=0.2
  for server_host in h1 h2; do
    start_server mpirun --oversubscribe --host $server_host -n 3 joining-scenes deserted_server
    expect_failure mpirun --host h1:2 joining-scenes dying_client
    await_server
    expect_line "cannot reach rank [01] of another job on h1"
  done
}

test_errors_of_ports_and_names() { expect_scene -n 2 -- port_errors; }

test_halves_of_one_job_connect() { expect_scene -n 3 -- halves_of_one_job; }

test_processes_join_over_a_socket() {
  expect_success joining-scenes join_over_socket
  expect_lines 2 "^join_over_socket has ended$"
}

run_tests "$@"
