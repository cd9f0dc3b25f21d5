#!/bin/bash
# gdb plays a parallel debugger, which finds the ranks through MPIR.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
require_commands gdb
make_hosts 2
cd "$scratch"
scenes=$(command -v tool_scenes)
debugger=(gdb -batch -nx -iex 'set debuginfod enabled off' -iex 'set auto-solib-add off')

cat >list_ranks.gdb <<'END'
printf "state %d\n", MPIR_debug_state
set $rank = 0
while $rank < MPIR_proctable_size
  set $entry = MPIR_proctable[$rank]
  printf "rank %d on %s is %d, %s\n", $rank++, $entry.host_name, $entry.pid, $entry.executable_name
end
END

# The ranks have said where they are.
expect_true_table() {
  expect_line '^state 1$'
  expect_equal "$(grep '^rank ' <<<"$output")" "$(sed "s|\$|, $scenes|" started.*)"
}

test_ranks_wait_in_init_for_the_debugger() {
  rm -f started.* joined.*
  touch go
  expect_success "${debugger[@]}" -ex starti -ex 'set var MPIR_being_debugged = 1' \
    -ex 'break MPIR_Breakpoint' -ex continue -x list_ranks.gdb -ex 'shell echo held: joined.*' -ex continue \
    --args mpirun --host h1:2,h2:2 -n 2 "$scenes" waiting : -n 2 sh -c "$scenes waiting; true"
  expect_true_table
  expect_output 'held: joined.*'
  expect_output 'exited normally'
  expect_equal "$(cat joined.3)" "host timeout 0"
}

test_a_debugger_may_attach_to_a_running_job() {
  rm -f started.* joined.* go
  timeout 180 mpirun --report-pid mpirun.pid --host h1,h2:2 "$scenes" waiting &
  wait_until 120 test -e joined.2
  expect_success "${debugger[@]}" -p "$(<mpirun.pid)" -x list_ranks.gdb
  touch go
  wait $!
  expect_true_table
  expect_equal "$(cat joined.2)" "host timeout 90"
}

run_tests "$@"
