#!/bin/bash
# nfs_guest.sh [TEST...]: runs inside the guest. Each of the two ranks is on its own client of one NFS server.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/nfs/nfs_hosts.sh
source "$(dirname "$0")/nfs_hosts.sh"

readonly command_limit=600

# expect_cases VERSION FOLDER [NAME...]: the cases pass in an exported folder, and leave it as it was.
expect_cases() {
  local folder=$exports/$2 before
  before=$(ls -A "$folder")
  expect_success mpirun --host h1,h2 --bind-to none --wdir "$mounts/$1/$2" \
    env SERVER_FOLDER="$folder" nfs-cases "${@:3}"
  expect_output "cases passed on 2 ranks"
  expect_equal "$(ls -A "$folder")" "$before"
}

# expect_losses_named CAUSE
expect_losses_named() {
  local name
  for name in late independent collective; do expect_lines 1 "'$name\.data' on h[12]: .*$1"; done
}

test_version_3() { expect_cases 3 roomy3; }
test_version_4() { expect_cases 4.2 roomy4; }

test_a_full_export() {
  expect_cases 3 small files/a_full_export_is_reported
  expect_losses_named 'No space left'
}

test_a_quota() {
  expect_cases 4.2 rationed files/a_quota_is_reported
  expect_losses_named 'quota exceeded'
}

modprobe -a veth bridge
export_tmpfs roomy3 64m
export_tmpfs roomy4 64m
export_tmpfs small 256k
export_with_quota rationed 256
make_hosts 2 # after the exports, which the cases look at
start_nfs
run_tests "$@"
