#!/bin/bash
# The cases of mpi-cases as real jobs: on one host with each transport, and on several hosts.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"

# expect_cases_pass RANKS [mpirun option]... mpi-cases [argument]...
expect_cases_pass() {
  expect_success mpirun --oversubscribe -n "$@"
  expect_line "^[1-9][0-9]* cases passed on $1 ranks$"
  expect_lines 1 .
}

test_one_rank_needs_no_launcher() {
  expect_success mpi-cases --threads
  expect_output "cases passed on 1 ranks"
}

test_shared_memory() {
  expect_cases_pass 2 mpi-cases
  expect_cases_pass 5 mpi-cases --threads
}

test_tcp() {
  export PLAIT_TRANSPORTS=tcp
  expect_cases_pass 2 mpi-cases --threads
  expect_cases_pass 3 mpi-cases
}

test_uneven_hosts() {
  make_hosts 3
  expect_cases_pass 6 --host h1:3,h2:1,h3:2 --map-by node mpi-cases collectives reductions communicators topologies \
    window one_sided file
}

test_correct_programs_pass_the_agreement_check() {
  PLAIT_CHECK=1 PLAIT_REPRODUCIBLE=1 expect_cases_pass 3 mpi-cases collectives reductions communicators topologies
}

test_the_agreement_check_names_the_odd_rank() {
  PLAIT_CHECK=1 expect_failure mpirun --oversubscribe -n 4 mpi-cases environment/the_last_rank_names_another_root
  expect_line "MPI_Bcast.*disagree on the root: root 0 on ranks 0-2; root 1 on rank 3"
  PLAIT_CHECK=1 expect_failure mpirun -n 2 mpi-cases environment/the_last_rank_scatters_other_counts
  expect_line "MPI_Reduce_scatter.*disagree on recvcounts"
}

test_a_size_that_differs_ends_the_job() {
  expect_failure mpirun -n 2 mpi-cases collectives/the_others_expect_a_much_longer_bcast
  expect_line "MPI_Bcast.*gave 400 bytes where this rank expects 400000"
}

test_calls_that_never_wait_still_make_progress() {
  expect_cases_pass 2 mpi-cases collectives/the_rank_that_always_comes_last_still_answers
}

test_limits() {
  expect_cases_pass 2 mpi-cases limits/{a_message_over_4_gib,strided_data_is_never_copied_whole} \
    limits/{a_waiting_rank_leaves_its_core,ten_thousand_communicators}
  expect_cases_pass 5 mpi-cases limits/busy_communicators_share_bounded_memory
}

# Each has a job to itself, since a process has only one peak of memory.
test_limits_of_files() {
  expect_cases_pass 2 mpi-cases limits/a_view_of_a_billion_blocks
  expect_cases_pass 2 mpi-cases limits/collective_calls_need_only_their_buffer
  expect_cases_pass 1 mpi-cases limits/file_transfers_over_2_gib
}

test_writes_that_are_refused_are_printed_once() {
  expect_success mpirun --oversubscribe -n 3 mpi-cases --warnings file_{errors,handlers,conversions/a_conversion}
  expect_line "^[1-9][0-9]* cases passed on 3 ranks$"
  expect_lines 1 "data for .* was lost: a conversion function of 'refusing'"
  expect_lines 1 "MPI_File_write_at wrote nothing: .*MPI_MODE_RDONLY"
  expect_lines 1 "MPI_File_set_view kept the old view, .*cuneiform"
  expect_lines 1 "data for .* was lost: .*count is -1"
  expect_lines 5 .
}

test_abort_gives_its_code() {
  expect_status 42 mpirun --oversubscribe -n 3 mpi-cases environment/the_last_rank_aborts
}

test_a_fatal_error_names_rank_and_cause() {
  expect_failure mpirun --oversubscribe -n 3 mpi-cases errors/the_last_rank_overflows_a_count
  expect_line "rank 2.*MPI_Send.*count"
  expect_failure mpirun -n 1 mpi-cases errors/a_call_after_finalize
  expect_line "MPI_Barrier.*MPI_Finalize"
  expect_failure mpirun -n 2 mpi-cases file_handlers/the_last_rank_misuses_a_file_whose_errors_are_fatal
  expect_line "rank 1.*MPI_File_seek.*offset"
}

run_tests "$@"
