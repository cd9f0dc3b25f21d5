#!/bin/bash
# MPI_T in real jobs.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
make_hosts 2 --rails 2
cd "$scratch"
scenes=$(command -v tool_scenes)

# expect_scene HOSTS SCENE [PROGRAM]
expect_scene() {
  expect_success mpirun --host "$1" "${3:-$scenes}" "$2"
  expect_equal "$output" ""
}

test_settings_are_those_in_force() {
  PLAIT_CHECK=yes PLAIT_HANG_TIMEOUT=99.5 PLAIT_PLUGIN_PATH=/a:/b I_MPI_PORT_RANGE=50000:50999 \
    expect_success "$scenes" settings
  expect_lines 2 '^(before|during): 1 1 99.5 50000-50999 /a:/b auto$'
}

test_every_variable_answers() { expect_scene h1:2,h2:2 catalog; }

test_queues() {
  expect_scene h1:2 queues
  expect_scene h1,h2 queues
}

test_sums() {
  expect_scene h1:3,h2 sums
  expect_success mpirun --host h1:2 -n 1 "$scenes" departed
}

test_a_failover_is_counted_on_its_rail() {
  (wait_until 120 test -e ready && cut_rail_loudly h2 2) &
  expect_success mpirun --host h1,h2 "$scenes" failover
  wait $!
  restore_rail h2 2
}

test_a_sampling_thread() {
  expect_scene h1:3,h2 sampled_from_the_start
  expect_scene h1:3,h2 sampled_after_init
  expect_scene h1:2 too_late_for_threads
}

test_with_the_headers_of_other_libraries() {
  [[ -z $TEST_SANITIZE ]] || skip "programs from outside lack the sanitizer's library"
  require_commands mpicc.mpich mpicc.openmpi
  local vendor scene
  for vendor in mpich openmpi; do
    expect_success "mpicc.$vendor" "$TEST_SOURCE_DIR/tests/tools/tool_scenes.c" -o "$vendor"
    for scene in catalog queues sums; do expect_scene h1:2 "$scene" "./$vendor"; done
  done
}

run_tests "$@"
