#!/bin/bash
# files_test.sh DAMAGING_LIBRARY FILELESS_LIBRARY [test...]: plait-bench's tests of MPI-IO, on one host.
# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/../harness/checks.sh"
damaging_library=$1 fileless_library=$2
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

bench=(plait-bench --time 0.0001 --no-progress --format csv --folder "$folder")
readonly positive='(0\.0*)?[1-9][-+.e0-9]*'

folder_is_empty() { [[ -z $(ls -A "$folder") ]]; }
expect_empty_folder() { folder_is_empty || fail "left behind: $(ls -A "$folder")"; }

test_every_test_runs_on_any_number_of_ranks() {
  local ranks
  for ranks in 1 3; do
    expect_success mpirun -n $ranks "${bench[@]}" files --sizes 20001
    expect_lines 1 "^file_open,0,$ranks,$positive,us$"
    expect_lines 4 "^file_(write|read)(_all)?,20001,$ranks,$positive,MB/s$"
    expect_empty_folder
  done
}

test_all_leaves_them_out() {
  expect_success mpirun -n 2 "${bench[@]}" all --sizes 8
  expect_no_output file_
}

test_wrong_data_is_caught() {
  local test
  for test in file_{write,read}{_all,}:1M; do
    expect_status 1 mpirun -n 2 env LD_PRELOAD="$damaging_library" ASAN_OPTIONS=verify_asan_link_order=0 \
      "${bench[@]}" "$test"
    expect_line "^plait-bench: rank [01] on .*: $test: wrong data"
    expect_empty_folder
  done
}

test_unfit_sizes_are_left_out() {
  expect_success mpirun -n 2 "${bench[@]}" --max-buffer 1M file_write:0,17M file_read:4K
  expect_lines 2 "left out file_write:(0|17M): a block must have from 1 to 16M bytes"
  expect_output "left out file_read:4K: it needs a buffer of 16M"
  expect_empty_folder
}

test_a_library_without_files_runs_the_other_tests() {
  expect_success mpirun -n 2 env LD_PRELOAD="$fileless_library" ASAN_OPTIONS=verify_asan_link_order=0 \
    "${bench[@]}" files latency --sizes 4K
  expect_lines 5 "^plait-bench: left out file_.*: the library cannot open a file"
  expect_line "^latency,4096,2,$positive,"
  expect_empty_folder
}

test_a_missing_folder_is_explained() {
  expect_status 1 mpirun -n 2 plait-bench file_open --folder "$folder/missing"
  expect_lines 1 "cannot make a file in $folder/missing: .*--folder"
}

has_written_or_ended() { [[ -n $(find "$folder" -name 'plait-bench.*' -size +0) ]] || ! kill -0 "$1"; }

test_an_ended_job_removes_its_file_from_the_working_folder() {
  cd "$folder"
  timeout 180 mpirun -n 2 plait-bench file_read:1M --time 3600 --no-progress &
  local job=$!
  wait_until 120 has_written_or_ended "$job"
  kill "$job" || fail "the job ended by itself"
  wait "$job" || true
  wait_until 60 folder_is_empty
}

run_tests "${@:3}"
