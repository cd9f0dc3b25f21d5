#!/bin/bash
# Plait's own MPI cases, built with MPICH's and Open MPI's wrappers, pass on Plait.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
require_commands mpicc.mpich mpicc.openmpi
make_hosts 2
cd "$scratch"

expect_cases_pass() {
  expect_success "mpicc.$1" -pthread -w "$TEST_SOURCE_DIR"/tests/mpi/cases/*.c -o cases
  expect_success env PLAIT_VERBOSE=1 mpirun --host h1:2,h2 ./cases --threads --warnings
  expect_line 'Plait .*tcp'
  expect_line '^[1-9][0-9]+ cases passed on 3 ranks$'
}

test_mpich() { expect_cases_pass mpich; }
test_openmpi() { expect_cases_pass openmpi; }

run_tests "$@"
