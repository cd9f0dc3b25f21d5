#!/bin/bash
# The backtraces of ranks that really crash.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
require_commands addr2line objcopy
ulimit -c 0

# at COMMENT: a pattern for the file and line that end with it.
at() { echo ".*scenes.c:$(grep -n "// $1\$" "$TEST_SOURCE_DIR/tests/crashes/scenes.c" | cut -d: -f1)"; }

# crash STATUS SCENE
crash() { expect_status "$1" mpirun -n 1 crash_scenes "$2"; }

test_a_crash_names_functions_files_and_lines() {
  expect_status 139 mpirun -n 2 crash_scenes only_rank_1
  expect_line '^mpirun: rank 1 on head was killed by signal 11'
  expect_line '^mpirun: rank 1 on head crashed with signal 11 \(Segmentation fault\) at address 0x0:$'
  expect_line "^  store at $(at stores)$"
  expect_line "^  null_pointer at $(at inlines)$"
  expect_line "^  main at $(at plays)$"
  expect_lines 4 '^  '
}

test_identical_stacks_are_folded_over_hosts() {
  make_hosts 2
  at_some_scale stacks_are_folded
}

# A rank has only 1.2 s from the first death, so a busy machine may need another try.
stacks_are_folded() {
  expect_failure mpirun --host h1:3,h2:2 -n 5 crash_scenes two_ways
  expect_line '^mpirun: ranks 0-1,3-4 crashed with signal 11'
  expect_line '^mpirun: rank 2 on h1 crashed with signal 6 \(Aborted\):$'
  expect_line "^  aborts at $(at aborts)$"
  expect_lines 2 '^  main at '
}

test_each_signal_keeps_its_status() {
  crash 135 past_end_of_file
  expect_line '^  past_end_of_file at '
  crash 136 arithmetic
  expect_line '^  arithmetic at '
  expect_failure mpirun -n 1 crash_scenes trap
  expect_line '^  trap at '
}

test_threads_that_crash_together() {
  crash 139 other_threads
  expect_lines 1 '^  on_thread at '
}

test_stack_overflows() {
  ulimit -s 1024
  crash 139 overflow
  expect_output "in a stack overflow"
  expect_line "^  overflow at $(at recurses) \(12[78] times\)$"
  crash 139 overflow_of_thread
  expect_line '^mpirun: rank 0 on head left no stack.*OMP_STACKSIZE'
}

test_stacks_that_are_hard_to_walk() {
  crash 139 null_function
  expect_line "^  null_function at $(at 'calls nothing')$"
  crash 139 smashed_stack
  expect_line '^  smashed_stack at '
  expect_no_output "overflow"
}

test_a_crash_inside_mpi() {
  crash 139 in_mpi
  expect_line '^  P?MPI_Sendrecv '
  expect_line '^  in_mpi at '
  expect_line '^  plait::api::[a-z_]+ '
  cd "$scratch"
  expect_status 139 mpirun -n 2 crash_scenes in_progress_thread
  expect_line '^  plait::(ProgressThread|ThreadPlacement)::'
}

test_the_programs_handler_stays() {
  for scene in handled handled_later; do
    crash 41 $scene
    expect_no_output "crashed"
  done
  for scene in handled_for_a_while passed_on; do
    crash 139 $scene
    expect_line "^  $scene at "
  done
}

test_a_handler_of_the_program_has_its_usual_room() { crash 0 deep_handler; }

test_a_handler_that_aborts_on_a_small_stack_keeps_its_status() {
  export LD_BIND_NOW=1 # looking abort up would take room too
  crash 134 small_stack
  crash 134 small_stack_later
}

test_a_crash_before_mpi_starts() {
  expect_status 139 mpirun -n 1 crash_before_init again
  expect_line '^mpirun: rank 0 on head crashed with signal 11'
  expect_line '^  main '
  expect_status 139 bash -c crash_before_init
  expect_no_output "plait"
}

test_a_forked_child_is_no_rank() {
  crash 0 in_child
  expect_equal "$output" "the child got signal 11"
}

test_an_unloaded_library_leaves_no_handler() {
  expect_status 134 mpirun -n 1 crash_after_dlclose "$TEST_BUILD_DIR/lib/libmpi_abi.so"
}

test_behind_a_wrapper_that_goes_on() {
  expect_status 3 mpirun -n 1 sh -c 'crash_scenes null_pointer; exit 3'
  expect_line "^  null_pointer at $(at inlines)$"
}

test_behind_a_wrapper_that_clears_the_environment() {
  expect_status 139 mpirun -n 1 env -i "$(command -v crash_scenes)" null_pointer
  expect_line "^  null_pointer at $(at inlines)$"
}

test_without_a_daemon_the_rank_prints_offsets() {
  for command in 'crash_scenes null_pointer' 'mpirun -n 1 crash_scenes after_closing_all'; do
    expect_status 139 bash -c "$command"
    expect_line '^plait: rank 0, process [0-9]+ on head, crashed with signal 11 at address 0x0'
    read -r file offset < <(sed -En 's/^  (.*)\+(0x[0-9a-f]+)$/\1 \2/p' <<<"$output")
    expect_success addr2line -Cfie "$file" "$offset"
    expect_line "$(at stores)"
  done
}

test_a_full_pipe_does_not_hold_the_crash_up() {
  mkfifo "$scratch/pipe"
  exec 9<>"$scratch/pipe"
  dd if=/dev/zero of="$scratch/pipe" oflag=nonblock bs=1k count=9999 2>/dev/null || true
  expect_status 139 sh -c 'crash_scenes null_pointer 2>&9 & wait $!'
}

test_debug_information_apart_from_the_program() {
  cd "$scratch"
  objcopy --only-keep-debug "$(command -v crash_scenes)" stripped.debug
  objcopy --strip-all --add-gnu-debuglink=stripped.debug "$(command -v crash_scenes)" stripped
  expect_status 139 mpirun -n 1 ./stripped null_pointer
  expect_line "^  null_pointer at $(at inlines)$"

  # A debuginfod server would have it.
  id=$(readelf --notes stripped | awk '/Build ID/ { print $3 }')
  mkdir -p "server/buildid/$id"
  mv stripped.debug "server/buildid/$id/debuginfo"
  DEBUGINFOD_URLS=file://$scratch/server DEBUGINFOD_CACHE_PATH=$scratch/cache \
    expect_status 139 mpirun -n 1 ./stripped null_pointer
  expect_line '^  /.*/stripped\+0x[0-9a-f]+$'
  expect_no_output "null_pointer"
}

test_without_plait_inspect_the_offsets_remain() {
  mkdir "$scratch/bin"
  cp "$(command -v mpirun)" "$scratch/bin"
  expect_status 139 "$scratch/bin/mpirun" -n 1 crash_scenes null_pointer
  expect_line '^  /.*/crash_scenes\+0x[0-9a-f]+$'
  expect_output "plait-inspect is missing"
}

run_tests "$@"
