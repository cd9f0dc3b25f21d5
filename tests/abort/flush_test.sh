#!/bin/bash
# What a program wrote before MPI_Abort arrives, and no locked file keeps it from ending.

here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/harness/checks.sh
source "$here/../harness/checks.sh"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
mpifort "$here/writer.f90" -o writer

# expect_files NAME...: each holds its own name.
expect_files() {
  local name
  for name; do expect_equal "$(<"$name")" "$name" && rm "$name"; done
}

test_fortran_under_mpirun() {
  expect_status 7 mpirun -n 1 ./writer
  expect_line '^printed$'
  expect_files numbered new binary
}

test_fortran_alone_with_its_output_in_a_file() {
  expect_status 7 sh -c './writer >printed'
  expect_files numbered new binary printed
}

test_fortran_within_a_print_statement() {
  expect_status 7 mpirun -n 1 ./writer in-print
  expect_line '^printed$'
  expect_files numbered new binary
}

test_fortran_within_a_write_to_a_string() {
  expect_status 7 sh -c './writer in-text >printed'
  expect_files numbered new binary printed
}

test_c_while_another_thread_holds_a_file() {
  mpicc -pthread "$here/locked_files.c" -o locked_files
  expect_status 7 sh -c './locked_files >printed'
  expect_files printed
  expect_equal "$(<log)" logged
}

run_tests "$@"
