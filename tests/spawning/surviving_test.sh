#!/bin/bash
# mpirun --with-ft ulfm: who is told of a death, and when.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/../launch/jobs.sh"
cd "$scratch"
make_hosts 2
readonly tolerant=(mpirun --with-ft ulfm) probe=service_probe

test_the_others_hear_of_a_death_and_pass_the_barrier() {
  expect_success "${tolerant[@]}" --host h1:2,h2:2 $probe init 1@die 2@exit:0 3@last_words:tired watch death death death \
    barrier barrier finalize
  expect_output "0.0 hears of 0.1: rank 1 on h1 was killed by signal 9 (Killed)"
  expect_line "^0.0 hears of 0.2: rank 2 on h2 exited without calling MPI_Finalize"
  expect_output "mpirun: rank 3 on h2 has ended itself: tired; the job goes on"
  expect_lines 3 "^mpirun: "
}

test_a_death_frees_those_that_wait_in_a_barrier() {
  rm -f waits
  expect_success "${tolerant[@]}" -n 2 $probe init 0@touch:waits 1@await:waits 1@die barrier finalize
}

test_every_spelling() {
  local steps=(-n 2 "$probe" init 1@die watch death finalize)
  expect_success mpirun --with-ft mpi "${steps[@]}"
  expect_success mpirun --mca mpi_ft_enable 1 "${steps[@]}"
  expect_success mpirun -disable-auto-cleanup "${steps[@]}"
  MPIR_CVAR_ENABLE_FT=1 expect_success mpirun "${steps[@]}"
  expect_lines 1 "^mpirun: "
  MPIR_CVAR_ENABLE_FT=1 expect_status 137 mpirun --with-ft no "${steps[@]}"
}

test_the_status_is_that_of_the_survivors_or_the_first_death() {
  expect_status 3 "${tolerant[@]}" -n 2 $probe init 1@die barrier finalize exit:3
  expect_status 5 "${tolerant[@]}" -n 2 $probe init 1@exit:5 watch death die
  expect_status 137 "${tolerant[@]}" --host head:2 --nooversubscribe -n 1 $probe init \
    spawn:1 $probe init finalize end spawn:1 ./missing end die # the second spawn waits for the first one's slot
}

test_an_abort_or_an_early_death_ends_everything() {
  expect_status 7 "${tolerant[@]}" -n 2 $probe init 1@abort:7 pause
  expect_status 137 "${tolerant[@]}" -n 2 $probe 1@die init
  expect_equal "$output" "mpirun: rank 1 on head was killed by signal 9 (Killed)"
}

is_stopped() { ! grep -qs '^State:.[^ZX]' "/proc/$1/status"; }

test_a_dead_wrapper_takes_its_program_along() {
  rm -f go
  start_job "${tolerant[@]}" -n 1 $probe init watch death await:go finalize : \
    -n 1 sh -c "setsid $probe init watch say:ready pause & echo started 1 \$\$ \$!; wait"
  await_lines 2 'ready\|started'
  kill -KILL "$(rank_process 1)"
  await_lines 1 "hears of 0.1"
  is_stopped "$(awk '$1 == "started" { print $4 }' job)" || fail "the program still runs"
  touch go
  await_job 0
}

test_a_wrapper_that_runs_on_hides_no_death() {
  rm -f heard
  expect_success "${tolerant[@]}" -n 1 $probe init watch death barrier touch:heard finalize : \
    -n 1 sh -c "$probe init watch die; $probe await:heard exit:9"
  expect_output "hears of 0.1: rank 1 on head ended without calling MPI_Finalize"
  expect_output "rank 1 on head exited with status 9; the job goes on"
}

test_spawned_jobs_hear_of_earlier_deaths_and_may_die_too() {
  expect_success "${tolerant[@]}" --host h1:2,h2 -n 2 $probe init 1@die watch death \
    spawn:2 host=h2 $probe init watch death await:spawned 1@die finalize end touch:spawned death finalize
  expect_lines 2 "^1.[01] hears of 0.1"
  expect_output "0.0 hears of 1.1: rank 1 of job 1 on h2 was killed"
}

# The ranks of h2 print their process ids. Those of h1 then spawn, which must avoid h2.
start_on_two_hosts() {
  # This shell keeps the daemon out of mpirun's reach, as a real one does.
  printf '#!/bin/sh\nsetsid --fork --wait %s "$@"\n' "$PLAIT_SSH" >far-ssh && chmod +x far-ssh
  rm -f go
  PLAIT_SSH=./far-ssh start_job "${tolerant[@]}" --host h1 $probe init watch say:ready death death await:go barrier \
    spawn:2 $probe init where finalize end finalize : --host h2:2 sh -c "echo started \$PMI_RANK \$\$ \$PPID; exec $probe init pause"
  await_lines 3 'ready\|started'
}

expect_h2_outlived() {
  await_lines 1 "hears of"
  { is_stopped "$(rank_process 1)" && is_stopped "$(rank_process 2)"; } || fail "a dead rank still runs"
  touch go
  await_job 0
  expect_line "^mpirun: $1.*, so ranks 1-2 are dead; the job goes on"
  expect_lines 2 "^1.[01] of 2 on h1 "
}

test_a_killed_daemon_is_survived() {
  start_on_two_hosts
  kill -KILL "$(daemon_process 1)"
  expect_h2_outlived "the daemon on h2 has died"
}

cut_off_a_host() {
  trap 'restore_rail h2 1; kill -KILL "$job" 2>&- || true' EXIT
  PLAIT_HOST_TIMEOUT=$((scale * 6))e-1 start_on_two_hosts
  cut_rail_silently h2 1
  expect_h2_outlived "h2 has been silent"
}

test_a_host_that_is_cut_off_stops_its_ranks_before_the_others_hear() { at_some_scale cut_off_a_host; }

test_the_loss_of_mpiruns_own_daemon_ends_the_job() {
  start_job "${tolerant[@]}" --host head,h1 sh -c "echo started \$PMI_RANK \$\$ \$PPID; exec $probe init say:ready pause"
  await_lines 2 ready
  kill -KILL "$(daemon_process 0)"
  await_job 1
  expect_output "the daemon on head has died"
}

run_tests "$@"
