#!/bin/bash
# The released example plug-in, built against the released transport.hpp, works with today's Plait.
# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/../harness/checks.sh"
# shellcheck source=tests/fabric/traffic.sh
source "$(dirname "$0")/../fabric/traffic.sh"

readonly released=$TEST_SOURCE_DIR/tests/released
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

expect_success cmake -S "$released/transport" -B "$work" -DPLAIT_INCLUDE_DIR="$released/include"
expect_success cmake --build "$work"

test_the_copies_are_the_released_files() {
  cd "$released"
  expect_success sha256sum --check <<END
509e8f461a20f13e52d50b8c7b0b4c8fcb877a23c51155ec319201f3485857b3  include/plait/mpi_functions.h
fff95850e87da754542b5943530ae7d934d5481f8ae0f3c498ee0ffc9c797a50  include/plait/mpi_unsupported.h
807f846f8789fd45befde3d574e4c7e967988c8f2f5bbc78acf98952b561fc24  include/plait/transport.hpp
fa847f8bb3a65b0e8dfd78b988969fe0623360fa58f90989d4aa1c38efedb27f  transport/CMakeLists.txt
22bf0121c6e31702e9a9ddba3116f811b61ed03041de073359288fd95c5d5ace  transport/datagram.cpp
END
}

test_it_conforms() {
  expect_success transport_conformance datagram "$work/libplait_datagram.so" \
    --gtest_filter='Connect.*:Frames.*:Sleep.*:ShutDown.*:Absence.*'
  expect_line 'PASSED +\] [1-9]'
}

test_a_job_runs_over_it() {
  export PLAIT_PLUGIN_PATH=$work PLAIT_TRANSPORTS=datagram
  expect_traffic -n 3 --oversubscribe fabric_traffic
  expect_bulk_on datagram
}

test_windows_work_over_it() {
  PLAIT_PLUGIN_PATH=$work PLAIT_TRANSPORTS=datagram expect_success mpirun -n 2 mpi-cases window one_sided
  expect_line '^[1-9][0-9]+ cases passed on 2 ranks$'
}

run_tests "$@"
