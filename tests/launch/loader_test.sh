#!/bin/bash
# Which library the loader picks. The libraries here only say whose they are.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/jobs.sh"
cd "$scratch"
require_commands cc

# library FOLDER SONAME TEXT
library() {
  mkdir -p "$1"
  echo "const char* owner(void) { return \"$3\"; }" | cc -xc - -shared -fPIC -Wl,-soname,"$2" -o "$1/$2"
}

# program NAME LINKER_ARGUMENT...
program() { cc main.o "${@:2}" -o "$1"; }

mkdir -p plait/bin && cp "$(command -v mpirun)" plait/bin
PATH=$scratch/plait/bin:$PATH
library plait/lib/plait/mpich libmpi.so.12 "Plait for MPICH"
library plait/lib/plait/openmpi libmpi.so.40 "Plait for Open MPI"
library plait/lib libmpi_abi.so.1 "Plait"
for name in libmpi.so.12 libmpi.so.40 libmpi_abi.so.1; do library vendor "$name" vendor; done
echo 'int puts(const char*); const char* owner(void); int main(void) { return puts(owner()) < 0; }' | cc -xc - -c -o main.o
readonly rpath=-Wl,--disable-new-dtags,-rpath,\$ORIGIN/vendor
program plain vendor/libmpi.so.40
program with_runpath vendor/libmpi_abi.so.1 -Wl,--enable-new-dtags,-rpath,"$scratch/vendor"
program with_rpath vendor/libmpi.so.12 "$rpath"

# expect_owner TEXT MPIRUN_ARGUMENT...
expect_owner() {
  expect_success mpirun -n 1 "${@:2}"
  expect_equal "$output" "$1"
}

test_no_flag_is_needed() {
  LD_LIBRARY_PATH=$scratch/vendor expect_owner "Plait for Open MPI" ./plain
  expect_owner "Plait" ./with_runpath
  expect_owner "Plait for MPICH" ./with_rpath
}

test_an_rpath_is_seen_behind_wrappers_and_libraries() {
  expect_owner "Plait for MPICH" env A=1 nice ./with_rpath
  printf '#!/bin/sh\nexec "%s/with_rpath" "$@"\n' "$scratch" >wrapper && chmod +x wrapper
  expect_owner "Plait for MPICH" ./wrapper
  cc -shared main.o vendor/libmpi.so.12 -Wl,-soname,libmain.so -o vendor/libmain.so
  cc vendor/libmain.so "$rpath" -Wl,-rpath-link,vendor -o indirect
  expect_owner "Plait for MPICH" ./indirect
}

test_a_wrapper_cannot_put_the_vendor_first() {
  printf '#!/bin/sh\nexport LD_LIBRARY_PATH=$PWD/vendor\nexec "$@"\n' >with_vendor && chmod +x with_vendor
  expect_owner "Plait for Open MPI" ./with_vendor ./plain
  expect_owner "Plait for Open MPI" env LD_LIBRARY_PATH=vendor ./plain
}

# interpreter PATH MODULE: a program that loads the module and prints its owner, and what is preloaded.
interpreter() {
  mkdir -p "${1%/*}" "${2%/*}"
  cc -xc - -o "$1" <<END
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  const char* (*owner)(void) = (const char* (*)(void))dlsym(dlopen("$PWD/$2", RTLD_NOW), "owner");
  return printf("%s; %s\\n", owner(), getenv("LD_PRELOAD")) < 0;
}
END
  cc -shared main.o vendor/libmpi.so.40 -Wl,--disable-new-dtags,-rpath,"$scratch/vendor" -o "$2"
}

test_an_interpreters_module_is_seen() {
  local preloaded="Plait for Open MPI; $scratch/plait/lib/plait/openmpi/libmpi.so.40"
  interpreter conda/bin/python3.12 conda/lib/python3.12/site-packages/mpi4py/MPI.cpython-312.so
  ln -s python3.12 conda/bin/python
  printf '#!/usr/bin/env python\n' >script.py && chmod +x script.py
  PATH=$scratch/conda/bin:$PATH expect_owner "$preloaded" ./script.py
  interpreter r/bin/Rscript r/lib/R/site-library/Rmpi/libs/Rmpi.so
  expect_owner "$preloaded" r/bin/Rscript
  # Its bare names would replace Rmpi's own functions.
  library plait/lib/plait/openmpi libmpi_mpifh.so.40 Fortran
  expect_owner "$preloaded" --abi openmpi r/bin/Rscript
}

test_nothing_is_preloaded_without_need() {
  expect_owner "Plait for Open MPI" sh -c 'test -z "${LD_PRELOAD:-}" && $0' ./plain
}

test_the_flag_covers_what_cannot_be_seen() {
  expect_owner vendor sh -c './with_r$0' path
  expect_owner "Plait for MPICH" --abi mpich sh -c './with_r$0' path
  expect_owner vendor --abi none ./with_runpath
}

run_tests "$@"
