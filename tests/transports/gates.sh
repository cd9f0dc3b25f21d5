# shellcheck shell=bash disable=SC2154
# Runs gated_gather, whose ranks stay out of MPI until the test lets them go on. Source hosts.sh first.

readonly gates=$scratch/gates

# start_gated_job RANKS MPIRUN_ARGUMENT...: returns once all ranks wait. The output goes to $gates/log.
start_gated_job() {
  local rank
  rm -rf "$gates" && mkdir "$gates"
  timeout 120 mpirun "${@:2}" >"$gates/log" 2>&1 &
  gated_job=$!
  for ((rank = 0; rank < $1; rank++)); do wait_until 60 test -e "$gates/waiting.$rank"; done
}

# open_gates RANK...
open_gates() {
  local rank
  for rank; do touch "$gates/open.$rank"; done
}

# Sets $output and $status.
await_gated_job() {
  status=0
  wait "$gated_job" || status=$?
  output=$(<"$gates/log")
}

expect_gated_job_succeeds() {
  await_gated_job
  ((status == 0)) || fail "the job exited with $status:"$'\n'"$output"
  expect_output "all data arrived"
}
