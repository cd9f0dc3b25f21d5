#!/bin/bash
# verbs_test.sh TRANSPORT [TEST...]: real verbs, on two Soft-RoCE devices in an emulated guest.
# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/../harness/checks.sh"

PATH=$PATH:/usr/sbin:/sbin
require_commands qemu-system-x86_64 busybox cpio depmod xz rdma
here=$(dirname "$(realpath "$0")")
# Each library needs its own kernel's Soft-RoCE; docs/transport-internals.md says why.
[[ $1 != verbs ]] || export GUEST_KERNEL=${GUEST_KERNEL:-linux-image-6.12-amd64}
GUEST_TIMEOUT=840 exec "$here/../harness/in-guest" bash "$here/verbs_guest.sh" "$@"
