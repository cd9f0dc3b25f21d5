#!/bin/bash
# Real file systems that are full, or that refuse a file: every rank is told, and so is the user.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
require_commands setpriv

# Hosts inherit the mounts that exist when they are made.
readonly small_disk=$scratch/small read_only_disk=$scratch/read-only
mkdir "$small_disk" "$read_only_disk"
mount -t tmpfs -o size=1m small "$small_disk"
mount -t tmpfs -o ro read-only "$read_only_disk"
make_hosts 2

# Root may otherwise write anywhere.
readonly unprivileged=(setpriv "--bounding-set=-dac_override,-dac_read_search" --inh-caps=-all)

# run_job COMMAND...: ranks 0 and 1 are on h1, and rank 2 is on h2.
run_job() { expect_success mpirun --host h1:2,h2 -n 3 "$@"; }

# expect_warnings COUNT PATTERN: Plait printed so many lines, and each matches.
expect_warnings() {
  local output=$output
  output=$(grep -v '^rank [0-9]: open' <<<"$output") || true
  expect_lines "$1" .
  expect_lines "$1" "$2"
}

# expect_loss CALL [HINT]...
expect_loss() {
  rm -f "$small_disk/results"
  run_job file_faults "$small_disk/results" "$@"
  expect_lines 2 "^rank [12]: open SUCCESS, $1 NO_SPACE, close NO_SPACE, data lost$"
  expect_warnings 1 "$small_disk/results.* h[12].*No space left"
  expect_equal "$(ls -A "$small_disk")" results
}

# expect_refusal CLASS PATH HOST
expect_refusal() {
  expect_lines 3 "^rank [0-2]: open $1: .*$2.* on $3"
  expect_warnings 1 "$2.* on $3"
}

test_with_room_nothing_is_lost_or_printed() {
  run_job file_faults "$scratch/results" write_all
  expect_lines 3 "^rank [0-2]: open SUCCESS, write_all SUCCESS, close SUCCESS, data stored$"
  expect_warnings 0 .
}

test_a_full_disk_fails_independent_writes() {
  local call
  for call in write iwrite write_each_block; do
    expect_loss $call
    expect_line "^rank 0: open SUCCESS, $call SUCCESS,"
  done
}

test_a_full_disk_fails_collective_writes() {
  expect_loss write_all
  expect_loss write_all romio_cb_write=disable
  expect_loss write_all romio_cb_write=enable cb_nodes=1 cb_buffer_size=65536
  expect_loss iwrite_all romio_cb_write=enable cb_nodes=3 cb_buffer_size=65536
  expect_loss write_all_begin romio_cb_write=enable
}

test_a_full_disk_fails_preallocation() {
  run_job file_faults "$small_disk/results" preallocate
  expect_lines 3 "^rank [0-2]: open SUCCESS, preallocate NO_SPACE,"
}

test_a_missing_folder() {
  run_job file_faults "$scratch/missing/results" write
  expect_refusal NO_SUCH_FILE "$scratch/missing/results" h1
}

test_a_folder_in_place_of_the_file() {
  run_job file_faults "$small_disk" write
  expect_refusal BAD_FILE "$small_disk" h1
}

test_a_read_only_file_system() {
  run_job file_faults "$read_only_disk/results" write
  expect_refusal READ_ONLY "$read_only_disk/results" h1
}

test_a_denied_permission() {
  mkdir -m 555 "$scratch/closed"
  run_job "${unprivileged[@]}" file_faults "$scratch/closed/results" write
  expect_refusal ACCESS "$scratch/closed/results" h1
}

test_a_permission_that_only_the_last_rank_lacks() {
  local job=(file_faults "$scratch/protected" write)
  install -m 444 /dev/null "$scratch/protected"
  expect_success mpirun --host h1:2,h2 -n 2 "${job[@]}" : -n 1 "${unprivileged[@]}" "${job[@]}"
  expect_refusal ACCESS "$scratch/protected" h2
}

# expect_refusal_by_the_other_host SEEING_HOST OTHER_HOST
expect_refusal_by_the_other_host() {
  local folder=$scratch/only-$1/run
  private_folder "$1" "$scratch/only-$1"
  on "$1" mkdir "$folder"
  run_job file_faults "$folder/results" write
  expect_refusal NO_SUCH_FILE "$folder/results" "$2"
}

test_a_folder_that_only_the_first_host_sees() { expect_refusal_by_the_other_host h1 h2; }
test_a_folder_that_only_the_second_host_sees() { expect_refusal_by_the_other_host h2 h1; }

# As with /tmp on most clusters. Each host would otherwise get a file with holes for the other's data.
test_a_folder_that_each_host_has_for_itself() {
  private_folder h1 "$scratch/local"
  private_folder h2 "$scratch/local"
  run_job file_faults "$scratch/local/results" write
  expect_refusal NO_SUCH_FILE "$scratch/local/results" h2
  on h2 touch "$scratch/local/results"
  run_job file_faults "$scratch/local/results" write
  expect_refusal NOT_SAME "$scratch/local/results" h2
}

run_tests "$@"
