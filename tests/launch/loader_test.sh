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
  local mark=""
  [[ $1 != plait/* ]] || mark=PLAIT_JOB_ # as in the real ones
  echo "const char* mark = \"$mark\"; const char* owner(void) { return \"$3\"; } void PMPI_Init(void) {}" |
    cc -xc - -shared -fPIC -Wl,-soname,"$2" -o "$1/$2"
}

# program NAME LINKER_ARGUMENT...
program() { cc main.o "${@:2}" -o "$1"; }

mkdir -p plait/bin && cp "$(command -v mpirun)" plait/bin
PATH=$scratch/plait/bin:$PATH
library plait/lib/plait/mpich libmpi.so.12 "Plait for MPICH"
library plait/lib/plait/openmpi libmpi.so.40 "Plait for Open MPI"
library plait/lib libmpi_abi.so.1 "Plait"
cp "$TEST_BUILD_DIR/lib/plait"/audit.{so,supp} plait/lib/plait
readonly auditor=$scratch/plait/lib/plait/audit.so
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

# The program loads the libraries that its arguments name, and prints the owner of the last.
cc -xc - -o interpreter <<'END'
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char** words) {
  void* module = NULL;
  for (int word = 1; word < count; ++word) module = dlopen(words[word], RTLD_NOW);
  return puts(module ? ((const char* (*)(void))dlsym(module, "owner"))() : "nothing") < 0;
}
END
cc -shared main.o vendor/libmpi.so.40 "$rpath" -o module.so
cc -shared main.o vendor/libmpi.so.12 "$rpath" -o mpich_module.so

test_nothing_outranks_plait() {
  printf '#!/bin/sh\nexport LD_LIBRARY_PATH=$PWD/vendor\n./pla$1\n' >with_vendor && chmod +x with_vendor
  expect_owner "Plait for Open MPI" ./with_vendor in
  expect_owner "Plait for MPICH" sh -c './with_r$0' path
  expect_owner "Plait for Open MPI" ./interpreter ./module.so
  cc -shared main.o vendor/libmpi.so.12 -Wl,-soname,libmain.so -o vendor/libmain.so
  cc vendor/libmain.so "$rpath" -Wl,-rpath-link,vendor -o indirect
  expect_owner "Plait for MPICH" ./indirect
  expect_owner "Plait for Open MPI" -x LD_PRELOAD="$scratch/vendor/libmpi.so.40" ./plain
}

test_a_library_is_asked_for_by_another_name() {
  cp vendor/libmpi.so.40 vendor/libmpi-1f2e3d4c.so.40.30.4
  ln -s libmpi-1f2e3d4c.so.40.30.4 vendor/libmpi.so
  expect_owner "Plait for MPICH" ./interpreter "$scratch/vendor/libmpi.so.12"
  expect_owner "Plait for Open MPI" ./interpreter vendor/libmpi-1f2e3d4c.so.40.30.4
  expect_owner "Plait for Open MPI" ./interpreter vendor/libmpi.so
  expect_owner "Plait for Open MPI" ./interpreter ./module.so libmpi.so
  expect_owner "Plait for Open MPI" env LD_LIBRARY_PATH=none:vendor ./interpreter libmpi.so
  mkdir -p conda/{bin,lib} && cp interpreter conda/bin && ln -s "$scratch/vendor/libmpi.so.12" conda/lib/libmpi.so
  expect_owner "Plait for MPICH" env LD_LIBRARY_PATH=vendor conda/bin/interpreter libmpi.so
  expect_owner nothing ./interpreter /no/such/libmpi.so.12
}

test_another_launcher_needs_one_variable() {
  expect_equal "$(LD_AUDIT=$auditor ./with_rpath)" "Plait for MPICH"
  expect_success env LD_AUDIT="$auditor" ./interpreter ./module.so ./mpich_module.so
  expect_line "^plait: two MPI interfaces are in one process"
}

test_only_a_program_that_needs_it_is_audited() {
  echo 'int puts(const char*); char* getenv(const char*); int main(void) { return puts(getenv("LD_AUDIT") ?: "no") < 0; }' |
    cc -xc - -xnone -Wl,--no-as-needed vendor/libmpi.so.40 -o shows_audit
  expect_owner no ./shows_audit
  expect_owner no env A=1 nice -n 1 ./shows_audit
  expect_owner "$auditor" env LD_LIBRARY_PATH=vendor ./shows_audit
  expect_owner "$auditor" sh -c 'mpirun -n 1 sh -c ./shows_audit'
  printf '#!/bin/sh\n./shows_audit\n' >apptainer && chmod +x apptainer
  expect_owner no ./apptainer exec image.sif
}

test_the_flag() {
  expect_owner vendor --abi none ./with_runpath
  expect_owner "Plait for MPICH" --abi mpich env -u LD_AUDIT ./with_rpath
  # Its bare names would replace a module's own functions.
  library plait/lib/plait/openmpi libmpi_mpifh.so.40 Fortran
  expect_owner "$scratch/plait/lib/plait/openmpi/libmpi.so.40" --abi openmpi printenv LD_PRELOAD
}

test_address_sanitizer() {
  program sanitized -fsanitize=address vendor/libmpi.so.12 "$rpath"
  expect_owner "Plait for MPICH" nice ./sanitized
  expect_owner "Plait for MPICH" --abi mpich ./sanitized
}

test_valgrind_finds_no_fault() {
  require_commands valgrind
  expect_owner "Plait for MPICH" valgrind -q --read-inline-info=no ./with_rpath
}

test_libraries_have_room_for_their_thread_locals() {
  local name
  for name in first second; do
    echo "__thread char ${name}[100000]; char* address_of_$name(void) { return $name; }" |
      cc -xc - -shared -fPIC -ftls-model=initial-exec -o "lib$name.so"
  done
  cc -xc - -xnone -Wl,--no-as-needed ./libfirst.so ./libsecond.so -o roomy <<'END'
#include <stdio.h>
int main(int count, char** words, char** variables) {
  while (count-- > 0) puts(*words++);
  while (*variables) puts(*variables++);
}
END
  printf '#!./roomy\n' >script && chmod +x script
  GLIBC_TUNABLES=glibc.malloc.perturb=1 expect_success mpirun -n 1 sh -c './roomy "one word" && ./script'
  expect_lines 4 '^(\./roomy|one word|\./script)$'
  expect_lines 2 '^GLIBC_TUNABLES=glibc.malloc.perturb=1$'
  expect_lines 0 'static_tls|STATIC_TLS'
}

# A second audit library passes for an old loader: it asks for the first version, and has each call come by.
test_an_old_loader_sees_each_function_only_once() {
  cc -xc - -xnone -shared -fPIC -Wl,--no-as-needed "$auditor" -o old_loader.so <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>
unsigned la_version(unsigned version) { return ((unsigned (*)(unsigned))dlsym(RTLD_NEXT, "la_version"))(1), version; }
Elf64_Addr enter(Elf64_Sym* symbol, unsigned index, void* from, void* to, void* registers, void* flags, const char* name) {
  if (strcmp(name, "getppid") == 0) write(1, "in the loader\n", 14);
  return symbol->st_value;
}
__asm__(".globl la_x86_64_gnu_pltenter, la_aarch64_gnu_pltenter; la_x86_64_gnu_pltenter = enter; la_aarch64_gnu_pltenter = enter");
END
  local binding
  for binding in lazy now; do
    echo 'int getppid(void); int main(void) { return getppid() != getppid(); }' | cc -xc - -Wl,-z,relro,-z,"$binding" -o twice
    expect_equal "$(LD_AUDIT=./old_loader.so ./twice)" "in the loader"
  done
}

test_a_colon_in_plaits_path_makes_no_noise() {
  cp -a plait a:b
  expect_success a:b/bin/mpirun -n 1 true
  expect_equal "$output" ""
}

# expect_note PATTERN COMMAND...: the job succeeds, with that one note.
expect_note() {
  expect_success mpirun -n 3 "${@:2}"
  expect_lines 1 '^mpirun: '
  expect_line "^mpirun: rank . on head$1"
}

test_an_mpi_that_is_not_replaced_is_named() {
  library vendor libmpi.so.20 old
  expect_note " does not reach Plait: it has loaded vendor/libmpi.so.20, " ./interpreter vendor/libmpi.so.20
  expect_owner old --abi none ./interpreter vendor/libmpi.so.20
  expect_note " does not reach Plait: after env -i, .*with_rpath loads .*vendor/libmpi.so.12.*LD_AUDIT=$auditor " \
    env -i A=1 ./with_rpath
  expect_owner "Plait for MPICH" env -i LD_AUDIT="$auditor" ./with_rpath
}

test_a_static_mpi_is_named() {
  echo 'const char* owner(void) { return "mine"; } void PMPI_Init(void) {}' | program static -xc -
  echo 'const char* owner(void) { return "help-mpi-runtime.txt"; }' | program stripped -s -xc -
  expect_note " does not reach Plait: .*static has another MPI linked in statically" ./static
  expect_note " does not reach Plait: .*stripped has another MPI linked in statically" nice -n 1 ./stripped
  truncate --size 3M static # as large as a real one
  expect_note " does not reach Plait: .*static has another MPI linked in statically" sh -c ./static
  expect_owner ./static ls ./static
}

# The program runs until the note has come.
test_an_mpi_beyond_the_audit_librarys_sight_is_named() {
  echo 'int pause(void); const char* owner(void); int main(void) { return *owner() && pause(); }' | cc -xc - -c -o waits.o
  cc waits.o vendor/libmpi.so.12 "$rpath" -o waits
  cc waits.o vendor/libmpi.so.12 -Wl,-rpath,"$scratch/plait/lib/plait/mpich" -o waits_on_plait
  echo 'const char* owner(void) { return "help-mpi-runtime.txt"; }' | cc waits.o -xc - -static -s -o waits_static
  mpirun -n 1 ./waits_on_plait : -n 2 sh -c 'env -i ./waits; exit' 2>cleared.txt &
  local jobs=($!)
  mpirun -n 3 sh -c './waits_static; exit' 2>static.txt &
  jobs+=($!)
  wait_until 60 test -s cleared.txt -a -s static.txt
  kill "${jobs[@]}" && wait
  output=$(cat cleared.txt static.txt)
  expect_lines 2 'does not reach Plait'
  expect_line "rank [12] on head does not reach Plait: .* with $scratch/vendor/libmpi.so.12.*LD_AUDIT=$auditor behind env -i"
  expect_line "does not reach Plait: $scratch/waits_static has another MPI linked in statically"
}

test_a_namespace_of_the_programs_own_is_not_the_cxx_classes() {
  library plait/lib/plait/mpich libmpicxx.so.12 "Plait for MPICH"
  echo 'int _ZN3MPI4rankE; void _ZN3MPI10InitializeEv(void) {}' |
    program own_names -rdynamic -Wl,--no-as-needed plait/lib/plait/mpich/libmpicxx.so.12 -xc -
  expect_owner "Plait for MPICH" ./own_names
}

test_a_library_that_only_has_such_a_name_is_no_mpi() {
  echo 'const char* owner(void) { return "tool"; } void MPI_Init(void) {}' | cc -xc - -shared -fPIC -o libmpiP.so
  expect_owner tool ./interpreter ./libmpiP.so
}

test_two_interfaces_are_named() {
  local both="two MPI interfaces are in one process"
  expect_note ": $both: ./module.so needs the interface of Open MPI, and ./mpich_module.so the interface of MPICH" \
    ./interpreter ./module.so ./mpich_module.so
  program mixed -Wl,--no-as-needed vendor/libmpi_abi.so.1 ./module.so
  expect_note ": $both: ./mixed needs the MPI 5.0 standard ABI, and ./module.so the interface of Open MPI" ./mixed
}

run_tests "$@"
