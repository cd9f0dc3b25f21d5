#!/bin/bash
# verbs_guest.sh TRANSPORT [TEST...]: runs inside the guest. That is one host, so shm stays off.
# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/../harness/checks.sh"
# shellcheck source=tests/fabric/soft_roce.sh
source "$(dirname "$0")/soft_roce.sh"
# shellcheck source=tests/fabric/traffic.sh
source "$(dirname "$0")/traffic.sh"

readonly transport=$1
readonly command_limit=600
export PLAIT_TRANSPORTS=$transport,tcp
# An emulated processor on a busy machine can stand still for seconds. Devices that go down are seen at once.
export PLAIT_FABRIC_TIMEOUT=15

packets_sent() { cat "/sys/class/infiniband/$1/ports/1/hw_counters/sent_pkts"; }

test_1_conformance() {
  local plugin=ofi cases='Frames.ArriveWhole*:Sleep.AFrameEndsIt:Chunks.MayComeFrom*/0:Chunks.NoLateByte*/0'
  [[ $transport == verbs ]] || plugin=$transport
  expect_success transport_conformance "$transport" "$TEST_BUILD_DIR/lib/plait/libplait_$plugin.so" \
    --gtest_filter="${CONFORMANCE_CASES:-$cases}"
}

test_2_stripes_over_both_devices() {
  local before=("$(packets_sent rxe0)" "$(packets_sent rxe1)") device
  export PLAIT_TRANSPORTS=$transport
  [[ $transport != verbs ]] || PLAIT_TRANSPORTS=^shm # the default list has it
  expect_traffic -n 2 fabric_traffic
  expect_warnings 0
  for device in 0 1; do
    expect_bulk_on "$transport rxe$device"
    # A packet holds 4 KiB.
    (($(packets_sent "rxe$device") - before[device] > 500)) || fail "rxe$device carried too little"
  done
}

# Emulation is too slow for all of them.
test_2_the_mpi_cases() {
  PLAIT_TRANSPORTS=$transport expect_success mpirun -n 2 mpi-cases point_to_point/{blocking,messages} requests \
    datatypes/the_two_sides reductions/floating one_sided/a_small_accumulate
  expect_line '^[1-9][0-9]+ cases passed on 2 ranks$'
}

test_3_low_locked_memory() {
  ulimit -l 8192
  expect_success setpriv --bounding-set -ipc_lock env PLAIT_VERBOSE=2 mpirun -n 2 fabric_traffic
  expect_output "all data arrived"
  expect_warnings 1
  expect_line 'warning.*ulimit -l'
}

# Last, since it leaves the devices down. The first one carries the small messages.
test_4_loses_one_device_and_then_the_other() {
  expect_traffic -n 2 fabric_traffic "ip link set rail0 down" "ip link set rail1 down"
  expect_line "lost the $transport rail rxe0.*going on over the other rails"
  expect_line "lost the $transport rail rxe1.*falling back to tcp"
  expect_warnings 2
  expect_bulk_on "$transport rxe1"
  expect_bulk_on tcp
}

make_soft_roce_devices
run_tests "${@:2}"
