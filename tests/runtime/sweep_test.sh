#!/bin/bash
# sweep_test.sh KIND: fails one rank's k-th acquisition of that kind, for every k. Each k is a job of three
# ranks, which talk over shared memory and over two TCP rails. Allocations are many, so SWEEP_STRIDE=N tries only
# every N-th of those.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
make_hosts 2 --rails 2

kind=$1
# Most of a job with a shortage is waiting, so several run side by side.
readonly lanes=4
stride=1
[[ $kind != allocation && $kind != memory ]] || stride=${SWEEP_STRIDE:-1}
export PLAIT_PROGRESS_THREADS=2

# sweep_lane RANK FIRST_COUNT
sweep_lane() {
  local count
  for ((count = $2; ; count += lanes * stride)); do
    cd "$(mktemp -d)"
    capture mpirun --host h1:2,h2 --bind-to none fault_sweep "$kind" "$count" "$1"
    if [[ $kind == memory && $output == *"error: rank $1 on h1: the tcp transport has failed"*"out of memory"* ]]; then
      # The rank has no way left to tell the other host.
      expect_equal "$status" 1
      output="struck, and cut off"
    else
      ((status == 0)) || fail "$kind $count of rank $1 ended with $status:"$'\n'"$output"
      expect_lines 3 '^rank . had [0-9]+ errors'
    fi
    echo "$output" >>"$scratch/log.$1"
    [[ $output == *struck* ]] || return 0
  done
}

# Rank 0 makes the shared regions and speaks first; rank 1 maps and accepts.
for rank in 0 1; do
  jobs=()
  for ((lane = 0; lane < lanes; lane++)); do
    sweep_lane "$rank" $((lane * stride)) &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job"; done
  output=$(<"$scratch/log.$rank")
  expect_line '^struck'
  echo "rank $rank: $(grep -c '^struck' <<<"$output") faults, $(grep -c "^rank $rank had [1-9]" <<<"$output") with errors," \
    "$(grep -c "cut off" <<<"$output") ended the job"
  [[ $kind != descriptor && $kind != memory ]] || expect_line "^rank $rank had [1-9]"
done
