#!/bin/bash
# shellcheck source=tests/sessions/common.sh
source "$(dirname "$0")/common.sh"

require_commands mpiexec.mpich mpirun.openmpi
hydra=(on h1 mpiexec.mpich -launcher-exec "$PLAIT_SSH" -hosts "h1,h2")
open_mpi=(mpirun.openmpi --allow-run-as-root --oversubscribe)

test_before_beside_and_after_the_world_model() {
  local scene
  for scene in repeated around_world after_world one_across_finalize finalized_at_exit; do
    expect_silence "$scenes" "$scene"
    expect_silence mpirun --host h1:2,h2:2 "$scenes" "$scene"
  done
  PLAIT_PROGRESS_THREADS=0 expect_silence mpirun --host h1:4,h2:4 "$scenes" one_across_finalize
}

test_the_calls_of_the_chapter() { expect_silence mpirun --host h1:2,h2 "$scenes" chapter; }

test_threads() {
  local scene hosts
  for scene in in_threads threaded_library_in_plain_program; do
    for hosts in h1:2 h1,h2; do expect_silence mpirun --host "$hosts" "$scenes" "$scene"; done
  done
  expect_silence mpirun -n 2 "$scenes" threaded_library_in_serialized_program
}

test_a_session_needs_no_other_rank() {
  expect_silence mpirun -n 1 "$scenes" alone : -n 2 true
  # So many ranks of a host would share memory that its first rank owns.
  expect_silence mpirun --host h1:10,h2 -n 1 "$scenes" alone : -n 10 "$scenes" after_first_has_exited
}

test_a_rank_may_run_one_program_after_another() {
  # shellcheck disable=SC2016 # for the rank's shell
  expect_silence mpirun --host h1:2,h2 bash -c 'cd "$(mktemp -d)" && "$0" alone && "$0" alone && "$0" once' "$scenes"
}

test_a_rank_may_run_other_programs_between_its_sessions() {
  expect_success mpirun --host h1,h2 "$scenes" forking
}

test_a_rank_may_exit_right_after_its_session() {
  expect_delivery h1:2,h2 last_words_and_exit
  expect_delivery h1:3 last_words_and_vanish
  expect_delivery h1,h2:2 last_words_and_vanish
}

test_a_rank_that_will_never_come_ends_the_job() {
  expect_status 1 mpirun --host h1:2,h2 -n 2 "$scenes" once : -n 1 true
  expect_output "rank 2 on h2 exited without calling MPI_Init or MPI_Session_init"
  expect_status 1 mpirun -n 1 "$scenes" world_then_session : -n 1 "$scenes" world_only
  expect_output "rank 1 on head has exited, where other ranks wait for it"
  expect_status 1 mpirun -n 1 "$scenes" session_then_world : -n 1 "$scenes" once
  expect_output "either all ranks call MPI_Finalize or none"
}

test_mistakes_are_named() {
  expect_status 1 mpirun -n 1 "$scenes" left_open
  expect_output "rank 0 on head exited without calling MPI_Finalize or MPI_Session_finalize"
  local scene
  for scene in world_too_early world_too_late; do
    expect_status 1 "$scenes" "$scene"
    expect_line "MPI_Barrier failed: .*MPI_COMM_WORLD and MPI_COMM_SELF exist only from MPI_Init to MPI_Finalize"
  done
  expect_status 1 "$scenes" call_after_last_session
  expect_output "MPI_Type_contiguous failed: it was called after the last session was finalized"
}

test_abort_before_the_others_have_started() {
  expect_status 42 mpirun -n 1 "$scenes" aborting : -n 1 sleep 600
}

test_a_hang_report_shows_who_waits_for_whom() {
  # shellcheck disable=SC2016 # for the rank's shell
  local late='until grep -q "before or in MPI_Init" report; do sleep 0.05; done; exec "$0" once'
  cd "$(mktemp -d)"
  PLAIT_HANG_TIMEOUT=0.05 timeout 180 mpirun -n 1 "$scenes" once : -n 1 bash -c "$late" "$scenes" 2>report
  output=$(<report)
  expect_output "rank 0 on head: in MPI_Comm_create_from_group"
}

test_profile() {
  cd "$(mktemp -d)"
  PLAIT_PROFILE=1 PLAIT_TRACE=trace expect_success mpirun -n 2 "$scenes" once
  expect_lines 2 "rank [01] has used only sessions"
  expect_lines 2 "MPI_Allreduce +1 "
  grep -q MPI_Allreduce trace.1 || fail "rank 1 has no timeline"
  PLAIT_PROFILE=1 expect_success mpirun -n 2 "$scenes" around_world
  expect_lines 1 "MPI_Allreduce +6 "
}

test_under_hydra() {
  local scene
  for scene in after_world one_across_finalize; do expect_silence "${hydra[@]}" -n 3 "$scenes" "$scene"; done
  expect_silence "${hydra[@]}" -n 1 "$scenes" alone : -n 2 "$scenes" after_first_has_finalized
  expect_silence "${hydra[@]}" -n 2 "$(command -v sessionless)"
  PLAIT_CONNECT_TIMEOUT=0.01 expect_success mpiexec.mpich -n 1 "$scenes" alone : -n 1 true
}

test_under_pmix() {
  local scene
  for scene in around_world after_world; do expect_silence "${open_mpi[@]}" -n 2 "$scenes" "$scene"; done
  expect_silence "${open_mpi[@]}" -n 2 sessionless
}

run_tests "$@"
