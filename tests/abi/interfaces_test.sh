#!/bin/bash
# Plait's headers and libraries for MPICH and Open MPI, against the originals that Debian installs.
# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/../harness/checks.sh"
require_commands mpicc.mpich mpicc.openmpi mpif90.openmpi nm

export LC_ALL=C
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
readonly abi=$TEST_SOURCE_DIR/src/api/abi libraries=$TEST_BUILD_DIR/lib/plait

constant_names() { grep -Eow '(MPIX?|OMPI_COMM)_[A-Z0-9_]+' | sort -u; }

# The names in both headers. Open MPI turns the removed ones into errors, and Debian's MPICH has no 16-byte integer.
shared_constants() {
  echo '#include <mpi.h>' | "mpicc.$1" -E -dD -x c - >vendor.i
  comm -12 <(constant_names <"$abi/$1/mpi.h") <(constant_names <vendor.i) |
    comm -23 - <(grep -E 'WAS_REMOVED|INTEGER16' vendor.i | cut -d' ' -f2 | constant_names) |
    grep -Evx 'MPI_(SOURCE|TAG|ERROR|INCLUDED)'
}

# print_constants INTERFACE LIBRARY COMPILER_FLAG...
print_constants() {
  c++ -w -fPIC -I. "${@:3}" "$TEST_SOURCE_DIR/tests/abi/print_constants.cpp" "$libraries/$1/$2" -o print
  LD_LIBRARY_PATH=$libraries/$1 ./print
}

expect_same_constants() {
  local vendor_flags
  shared_constants "$1" | sed 's/.*/PRINT(&)/' >names.inc
  mapfile -t vendor_flags < <("mpicc.$1" -show | grep -o -- '-I[^ ]*')
  print_constants "$@" -I"$abi/$1" -I"$TEST_BUILD_DIR/include" >ours
  print_constants "$@" "${vendor_flags[@]}" -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX >theirs
  (($(wc -l <ours) > 270)) || fail "only $(wc -l <ours) constants were compared"
  expect_success diff ours theirs
}

test_mpich_constants() { expect_same_constants mpich libmpi.so.12; }
test_openmpi_constants() { expect_same_constants openmpi libmpi.so.40; }

test_openmpi_handles_have_their_fortran_values() {
  local folder name value symbol compared=0
  folder=$(mpicc.openmpi --showme:incdirs | cut -d' ' -f1)
  while read -r name value; do
    symbol=$(sed -nE "s/^#define $name \(\(MPI_\w+\)(ompi_\w+)\)/\1/p" "$abi/openmpi/mpi.h")
    [[ $symbol ]] || continue
    grep -Fq ", $value, $symbol)" "$abi/openmpi/objects.h" || fail "$name should be $value in Fortran"
    compared=$((compared + 1))
  done < <(sed -nE 's/.*parameter \((\w+)=([0-9]+)\)/\1 \2/p' "$folder"/mpif-{,io-}handles.h)
  ((compared > 95)) || fail "only $compared handles were compared"
}

installed() { cc -print-file-name="$1"; }

# exports PATTERN LIBRARY...: the names, and the sizes of Open MPI's handles.
exports() {
  nm -DS --defined-only "${@:2}" |
    awk -v wanted="^($1)\$" '$NF ~ wanted { print $NF, ($NF ~ /^ompi_/ ? $2 : "") }' | sort -u
}

# expect_exports INTERFACE PATTERN ORIGINAL
expect_exports() {
  exports "$2" "$(installed "$3")" >theirs
  [[ -s theirs ]] || fail "$3 exports nothing like $2"
  expect_equal "$(exports "$2" "$libraries/$1"/*.so.* | comm -13 - theirs)" ""
}

test_every_entry_of_the_table_has_a_body() {
  grep -Eo 'P?MPIX?_\w+\(' "$TEST_BUILD_DIR/include/plait/mpi_prototypes.h" | tr '(' ' ' | sort >declared
  expect_success diff declared <(exports 'P?MPIX?_.*' "$TEST_BUILD_DIR/lib/libmpi_abi.so.1")
}

test_mpich_exports() {
  expect_exports mpich 'P?MPIX?_[A-Z][a-z_].*|MPI_[A-Z0-9_]+|MPIR_Dup_fn' libmpich.so.12
  expect_exports mpich 'P?MPI_[A-Z0-9_]+|p?mpi_[a-z_]+|mpipriv.*|__mpi_sizeofs_.*' libmpichfort.so.12
  expect_exports mpich 'P?MPIX_COMM_[A-Z_]+|p?mpix_comm_[a-z_]+' libmpichfort.so.12
  expect_exports mpich '.*_f08(ts)?_(large_)?|MPIR_F08_.*|__mpi_f08_.*_MOD_(mpi|__vtab)_.*' libmpichfort.so.12
}

test_openmpi_exports() {
  local handles
  handles=$(echo '#include <mpi.h>' | mpicc.openmpi -E -x c - | sed -nE 's/.*extern struct .* (ompi_\w+) *;.*/\1/p')
  expect_exports openmpi "P?MPIX?_[A-Z][a-z_].*|OMPI_C_.*|mpi_fortran_.*|$(paste -sd'|' <<<"$handles")" libmpi.so.40
  expect_exports openmpi 'P?MPI_[A-Z0-9_]+|p?mpi_[a-z0-9_]+' libmpi_mpifh.so.40
  expect_exports openmpi 'p?mpi.*|ompi_f08_.*|__mpi_f08_.*_MOD_(o?mpi|__vtab)_.*' libmpi_usempif08.so.40
}

run_tests "$@"
