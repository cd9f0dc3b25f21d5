#!/bin/bash
# Builds examples/transport as a third party would, against an installed Plait, and uses it.
# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/../harness/checks.sh"
# shellcheck source=tests/fabric/traffic.sh
source "$(dirname "$0")/traffic.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# build_example PREFIX FOLDER
build_example() {
  expect_success cmake -S "$TEST_SOURCE_DIR/examples/transport" -B "$2" -DCMAKE_PREFIX_PATH="$1"
  expect_success cmake --build "$2"
}

expect_success cmake --install "$TEST_BUILD_DIR" --prefix "$work/plait"
build_example "$work/plait" "$work/example"

test_it_conforms() {
  expect_success transport_conformance datagram "$work/example/libplait_datagram.so" \
    --gtest_filter='Connect.*:Frames.*:Sleep.*:ShutDown.*:Absence.*'
}

test_a_job_runs_over_it() {
  export PLAIT_PLUGIN_PATH=/nowhere:$work/example PLAIT_TRANSPORTS=datagram
  expect_traffic -n 3 --oversubscribe fabric_traffic
  expect_bulk_on datagram
  expect_success mpirun -n 1 joining-scenes grandparents
}

test_another_interface_version_is_refused_by_name() {
  mkdir -p "$work/other/include/plait"
  sed -E 's/(transport_interface_version =) [0-9]+/\1 999/' "$work/plait/include/plait/transport.hpp" \
    >"$work/other/include/plait/transport.hpp"
  build_example "$work/other" "$work/stale"
  export PLAIT_PLUGIN_PATH=$work/stale PLAIT_TRANSPORTS=datagram,tcp
  expect_traffic -n 2 fabric_traffic
  expect_lines 1 "warning.*libplait_datagram.so has interface version 999"
  expect_bulk_on tcp
}

run_tests "$@"
