# shellcheck shell=bash
# What the launcher's tests share. Source it after hosts.sh.
# shellcheck disable=SC2154 # hosts.sh sets $scratch, and checks.sh $output

# expect_one_job SIZE: $output is that of launch_probe, from ranks that saw each other and share a secret.
expect_one_job() {
  expect_equal "$(sed -En "s/^rank ([0-9]+) of $1 in .*/\1/p" <<<"$output" | sort -n | xargs)" "$(seq 0 $(($1 - 1)) | xargs)"
  expect_equal "$(grep -Eo 'secret [0-9a-f]{64}' <<<"$output" | sort -u | wc -l)" 1
}

# expect_sorted TEXT: the lines of $output, sorted and joined by `|`.
expect_sorted() { expect_equal "$(LC_ALL=C sort <<<"$output" | paste -sd'|')" "$1"; }

# start_job COMMAND...: runs it in the background, as process $job, with its output in $scratch/job.
start_job() {
  : >"$scratch/job"
  "$@" &>>"$scratch/job" &
  job=$!
}

job_has_printed() { (($(grep -c -- "$2" "$scratch/job") >= $1)); }
job_has_ended() { ! kill -0 "$job" 2>/dev/null; }

# await_lines COUNT PATTERN
await_lines() { wait_until 30 job_has_printed "$@"; }

# await_job STATUS: sets $output.
await_job() {
  local status=0
  wait_until 30 job_has_ended
  wait "$job" || status=$?
  output=$(<"$scratch/job")
  ((status == $1)) || fail "the job exited with $status, not $1:"$'\n'"$output"
}

# A rank behind a wrapper, with one child in its process group and one in a session of its own.
# shellcheck disable=SC2016,SC2034
readonly stubborn_rank=(bash -c 'trap "" TERM; sleep 987 & setsid sleep 987 & echo "started $PMI_RANK $$ $PPID"; wait')

# rank_process RANK, daemon_process RANK: from what stubborn_rank has printed.
rank_process() { awk -v rank="$1" '$1 == "started" && $2 == rank { print $3 }' "$scratch/job"; }
daemon_process() { awk -v rank="$1" '$1 == "started" && $2 == rank { print $4 }' "$scratch/job"; }
keeper_process() { awk '$1 == "PPid:" { print $2 }' "/proc/$(daemon_process "$1")/status"; }

# The bed has its own process ids, so every such process is this test's.
nothing_is_left() { ! grep -qsaE 'sleep.98[7]|mpiru[n].-|launch_prob[e]' /proc/[0-9]*/cmdline; }
expect_nothing_left() { wait_until 5 nothing_is_left; }

# The root of a user namespace cannot change to other users, which sshd and Slurm do.
require_real_root() {
  (($(awk '{ print $3; exit }' /proc/self/uid_map) > 1)) || skip "this test needs root"
}

require_pmix() { [[ -z ${TEST_LACKS_PMIX:-} ]] || skip "Plait was built without PMIx"; }
