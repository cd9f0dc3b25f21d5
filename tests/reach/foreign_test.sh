#!/bin/bash
# Programs of other MPIs that Plait must refuse, and those that only look so.

# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/../harness/checks.sh"
require_commands mpicxx.openmpi
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

# cxx_program NAME STATEMENTS
cxx_program() {
  printf '#include <mpi.h>\n#include <unistd.h>\nint main() { write(1, "ran\\n", 4); %s }\n' "$2" >"$1.cpp"
  mpicxx.openmpi -w "$1.cpp" -o "$1"
}

test_the_cxx_classes_are_refused() {
  local reason="classes uses the MPI:: classes, which left the standard"
  cxx_program classes 'MPI::Init(); MPI::COMM_WORLD.Barrier(); MPI::Finalize();'
  expect_status 126 mpirun -n 3 ./classes
  expect_lines 1 "^mpirun: rank . on .*: ./$reason"
  expect_lines 0 '^ran$'
  expect_status 1 plait-info classes
  expect_output "$reason"
}

test_the_stubs_of_open_mpis_header_are_no_reason() {
  cxx_program stubs 'MPI_Init(0, 0); MPI_Finalize();'
  expect_success mpirun -n 1 ./stubs
  expect_equal "$output" ran
  expect_success plait-info stubs
}

test_mpi_starts_through_only_one_interface() {
  cc -xc - -o twice <<'END'
#include <dlfcn.h>
#include <unistd.h>
static void start(const char* library) { ((int (*)(void*, void*))dlsym(dlopen(library, RTLD_NOW), "MPI_Init"))(0, 0); }
int main(void) {
  start("libmpi.so.12");
  start("libmpi.so.40");
  return pause();
}
END
  expect_status 1 mpirun -n 2 ./twice
  expect_line '^mpirun: rank . on .* has started MPI through two interfaces'
}

run_tests "$@"
