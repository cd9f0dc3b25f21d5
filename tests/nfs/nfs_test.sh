#!/bin/bash
# nfs_test.sh [TEST...]: files on a real NFS server with two clients, in an emulated guest.
# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/../harness/checks.sh"

PATH=$PATH:/usr/sbin:/sbin
require_commands qemu-system-x86_64 busybox cpio depmod xz ip nft mkfs.ext4
here=$(dirname "$(realpath "$0")")
export GUEST_PACKAGES="nfs-kernel-server rpcbind quota" GUEST_TIMEOUT=840
exec "$here/../harness/in-guest" bash "$here/nfs_guest.sh" "$@"
