#!/bin/bash
# The released files, functions and symbols are all still there.
#
# Each C library exported the functions of include/plait/*.h as MPI_ and PMPI_, and each Fortran library the
# procedures of symbols/fortran_procedures.txt in eight spellings. The other files in symbols/ have what one
# library exported besides. An object has its size after a colon, since executables hold copies of it.
# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/../harness/checks.sh"
require_commands nm

export LC_ALL=C
readonly released=$TEST_SOURCE_DIR/tests/released libraries=$TEST_BUILD_DIR/lib

# names_in LIST...: the functions of a file like mpi_functions.h.
names_in() { sed -nE 's/^PLAIT_MPI_(FUNCTION\(\w+, |UNSUPPORTED\()(\w+).*/\2/p' "$@" | sort; }

c_functions() { names_in "$released"/include/plait/mpi_*.h | sed 's/.*/MPI_&\nPMPI_&/'; }

fortran_procedures() {
  tr ' ' '\n' <"$released/symbols/fortran_procedures.txt" | sed 's/.*/mpi_&\npmpi_&/' | sed 's/.*/&\n&_\n&__\n\U&/'
}

further_symbols() { tr ' ' '\n' <"$released/symbols/$1.txt"; }

# expect_exports LIBRARY COUNT <SYMBOLS
expect_exports() {
  local promised exported
  promised=$(sort)
  expect_equal "$(wc -l <<<"$promised")" "$2"
  exported=$(nm -DS --radix=d --defined-only "$libraries/$1" | awk '{ print $NF; print $NF ":" $2 + 0 }' | sort)
  expect_equal "$(comm -23 <(echo "$promised") <(echo "$exported"))" ""
}

require_fortran() { [[ -e $TEST_BUILD_DIR/bin/mpifort ]] || skip "this build has no Fortran"; }

test_c_libraries() {
  c_functions | expect_exports libmpi_abi.so.1 1392
  { c_functions && further_symbols mpich_c; } | expect_exports plait/mpich/libmpi.so.12 1557
  { c_functions && further_symbols openmpi_c; } | expect_exports plait/openmpi/libmpi.so.40 1614
}

test_fortran_libraries() {
  require_fortran
  { fortran_procedures && further_symbols standard_fortran; } | expect_exports libmpifort_abi.so.1 3675
  { fortran_procedures && further_symbols mpich_fortran; } | expect_exports plait/mpich/libmpifort.so.12 3779
  { fortran_procedures && further_symbols openmpi_fortran; } | expect_exports plait/openmpi/libmpi_mpifh.so.40 4098
}

# C refuses a second declaration with other types.
test_signatures() {
  expect_success mpicc -fsyntax-only -Werror -x c - <<END
#include <mpi.h>
#define PLAIT_MPI_FUNCTION(result, name, parameters) result MPI_##name parameters, PMPI_##name parameters;
#define PLAIT_MPI_UNSUPPORTED(name, comm, parameters) PLAIT_MPI_FUNCTION(int, name, parameters)
#include "$released/include/plait/mpi_functions.h"
#include "$released/include/plait/mpi_unsupported.h"
END
}

test_no_function_became_unsupported() {
  local worked works
  worked=$(names_in "$released/include/plait/mpi_functions.h")
  works=$(names_in "$TEST_BUILD_DIR/include/plait/mpi_functions.h")
  expect_equal "$(comm -23 <(echo "$worked") <(echo "$works"))" ""
}

test_installed_files() {
  require_fortran
  local file
  prefix=$(mktemp -d)
  trap 'rm -r "$prefix"' EXIT
  expect_success cmake --install "$TEST_BUILD_DIR" --prefix "$prefix"
  for file in bin/{mpirun,mpiexec,mpicc,mpicxx,mpic++,mpifort,mpif77,mpif90,plait-info,plait-bench} \
    include/{mpi.h,mpif.h,mpi.mod} include/plait/{transport.hpp,mpi_{callbacks,functions,prototypes,unsupported}.h} \
    lib/lib{mpi,mpifort}_abi.so{,.1} lib/pkgconfig/{plait,plait-fort,mpi,mpi-c,mpi-cxx,mpi-fort}.pc \
    lib/plait/mpich/lib{mpi,mpich}{,cxx,fort}.so.12 \
    lib/plait/openmpi/libmpi{,_cxx,_mpifh,_usempi_ignore_tkr,_usempif08}.so.40; do
    [[ -e $prefix/$file ]] || fail "$file is not installed"
  done
}

run_tests "$@"
