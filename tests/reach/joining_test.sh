#!/bin/bash
# Which process becomes a rank, and what mpirun says of those that run alone.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
make_hosts 2
cd "$scratch"
scenes=$(command -v reach_scenes)
readonly scenes job=(mpirun --host "h1:2,h2:2")

test_a_rank_joins_without_its_variables() {
  expect_success "${job[@]}" -v env -i "$scenes" rank
  expect_lines 4 '^rank in a job of 4$'
  expect_line 'Plait .*tcp' # so the settings have come too
}

test_a_scripts_child_without_them_runs_alone() {
  expect_success "${job[@]}" sh -c 'env -i "$0" worker && "$0" rank' "$scenes"
  expect_lines 4 '^worker in a job of 1$'
  expect_lines 4 '^rank in a job of 4$'
  expect_lines 1 "^mpirun: a process of rank . on h. has started MPI without mpirun's variables"
  expect_success mpirun -n 1 env -u PMI_FD -u PMI_SIZE -u OMPI_COMM_WORLD_SIZE "$scenes" worker
  expect_equal "$output" "worker in a job of 1"
}

# expect_workers_are_alone COUNT SCENE
expect_workers_are_alone() {
  expect_success "${job[@]}" "$scenes" "$2"
  expect_lines 4 '^rank in a job of 4$'
  expect_lines "$1" '^worker in a job of 1$'
  expect_lines 1 '^mpirun: a second process of rank . on h. has started MPI, and runs as a job of its own'
}

test_a_ranks_children_run_alone() { expect_workers_are_alone 8 workers; }
test_a_fork_from_before_the_start_runs_alone() { expect_workers_are_alone 4 early_fork; }

test_children_run_alone_under_another_launcher() {
  require_commands mpiexec.mpich
  expect_success mpiexec.mpich -n 2 "$scenes" workers
  expect_lines 2 '^rank in a job of 2$'
  expect_lines 4 '^worker in a job of 1$'
  expect_line '^plait: a second process of a rank on head has started MPI'
}

# As in the other libraries. DOLFINx relies on it.
test_a_topologys_constructor_waits_for_all_ranks() { expect_success "${job[@]}" "$scenes" late_to_graph; }

test_a_job_without_mpi_is_quiet() {
  expect_success "${job[@]}" env -i sh -c 'hostname >/dev/null'
  expect_equal "$output" ""
  expect_success "${job[@]}" sh -c '"$0" --help 2>/dev/null || true' "$scenes"
  expect_equal "$output" ""
}

run_tests "$@"
