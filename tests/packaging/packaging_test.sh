#!/bin/bash
# Both packages, in the hands of a user who is not root, and who sees neither the source nor the build.
# shellcheck disable=SC2016 # the user's shell expands the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/../launch/jobs.sh"
require_commands cpack dpkg-deb dpkg-shlibdeps file gdb gfortran pkg-config man modulecmd setpriv sshd ssh ssh-keygen
require_real_root

readonly home=$scratch/home moved=$scratch/moved user_id=60000
readonly as_user=(setpriv --reuid="$user_id" --regid="$user_id" --clear-groups env --ignore-environment
  --chdir="$home" HOME="$home" PATH=/usr/bin:/bin PLAIT_SSH="ssh -F $home/ssh_config")

# user_runs SCRIPT
user_runs() { expect_success "${as_user[@]}" bash -ec "$1"; }

unpack_packages() {
  expect_success cpack --config "$TEST_BUILD_DIR/CPackConfig.cmake" -B packages
  tar xf packages/plait-*.tar.gz && mv plait-* "$moved"
  mkdir "$home" && cp -r "$TEST_SOURCE_DIR/tests/packaging/project" "$home"
  cp "$TEST_SOURCE_DIR"/examples/{hello.c,dot_product.cpp} "$home/project"
  local folder
  for folder in "$TEST_BUILD_DIR" "$TEST_SOURCE_DIR" /opt /tmp; do
    [[ ! -d $folder ]] || mount -t tmpfs empty "$folder"
  done
  dpkg-deb --fsys-tarfile packages/plait_*.deb | tar x -C /opt --strip-components=2
}

add_user() {
  { cat /etc/passwd && echo "plait-user:*:$user_id:$user_id::$home:/bin/sh"; } >passwd
  mount --bind passwd /etc/passwd
  ssh-keygen -q -t ed25519 -N "" -f "$home/key"
  echo "* $(<"$home/key.pub")" >"$home/known_hosts"
  printf '%s\n' "Port 2222" "HostKey $home/key" "AuthorizedKeysFile $home/key.pub" "StrictModes no" \
    "PidFile none" >"$home/sshd_config"
  printf '%s\n' "Port 2222" "IdentityFile $home/key" "UserKnownHostsFile $home/known_hosts" \
    "KexAlgorithms curve25519-sha256" >"$home/ssh_config"
  chown -R "$user_id" "$home"
}

sshd_listens_on() { [[ -n $(on "$1" ss -Htln sport 2222) ]]; }

cd "$scratch"
unpack_packages
add_user
make_hosts 2
for host in "${hosts[@]}"; do on "$host" "${as_user[@]}" "$(command -v sshd)" -f "$home/sshd_config"; done
for host in "${hosts[@]}"; do wait_until 30 sshd_listens_on "$host"; done

test_cmake_project_with_the_moved_tarball() {
  user_runs "cmake -S project -B build -G Ninja -DMPI_HOME=$moved && cmake --build build"
  expect_output "Launcher: $moved/bin/mpiexec"
  expect_lines 3 "Found MPI_(C|CXX|Fortran): $moved/lib/"
  user_runs "$moved/bin/mpiexec --host h1:2,h2 -n 3 build/dot_product"
  expect_line "on 3 ranks .* which is right$"
  user_runs "$moved/bin/mpiexec --host h1:2,h2:2 -n 4 build/sum"
  expect_equal "$output" "The sum is 10"
}

test_module_file_and_wrapper_of_the_deb() {
  user_runs 'eval "$(MODULEPATH=/opt/plait/share/modulefiles modulecmd bash load plait)"
    command -v mpirun
    mpicc project/hello.c -o hello
    mpirun --host h1,h2 ./hello
    mpirun --host h1,h2 plait-bench latency:8 --time 0.001'
  expect_line "^/opt/plait/bin/mpirun$"
  expect_output "Hello from rank 1 of 2 on h2"
}

test_pkg_config_follows_a_moved_tree() {
  user_runs "export PKG_CONFIG_PATH=$moved/lib/pkgconfig"'
    cc project/hello.c $(pkg-config --cflags --libs mpi) -o by_pkg_config
    ./by_pkg_config
    ldd by_pkg_config'
  expect_output "Hello from rank 0 of 1"
  expect_line "libmpi_abi.so.1 => $moved/"
}

test_programs_of_the_systems_mpi_run_either_way() {
  require_commands mpicc.mpich
  user_runs "mpicc.mpich project/hello.c -o foreign && PLAIT_PROFILE=1 ./foreign"
  expect_no_output "Plait"
  user_runs "$moved/bin/mpirun --profile --host h1,h2 ./foreign"
  expect_output "Plait profile: 2 ranks on 2 hosts"
}

test_installed_headers_and_link_names_of_another_interface() {
  user_runs "$moved/bin/mpicc --abi=openmpi project/hello.c -lmpi_cxx -o foreign && $moved/bin/mpirun --host h1,h2 ./foreign"
  expect_output "Hello from rank 1 of 2 on h2"
}

test_an_upgrade_keeps_the_sites_defaults() {
  echo PLAIT_TCP_STREAMS=3 >/opt/plait/etc/plait.conf
  dpkg-deb --fsys-tarfile packages/plait_*.deb | tar x -C /opt --strip-components=2
  user_runs "/opt/plait/bin/plait-info --settings"
  rm /opt/plait/etc/plait.conf
  expect_output "PLAIT_TCP_STREAMS=3 (number; from /opt/plait/etc/plait.conf:1)"
}

test_plug_ins_are_found() {
  user_runs "$moved/bin/plait-info --transports"
  expect_output "$moved/lib/plait/libplait_ofi.so"
}

test_the_deb_keeps_to_its_folder() {
  expect_equal "$(dpkg-deb --fsys-tarfile packages/plait_*.deb | tar t | grep -v '^\./opt/plait/' | xargs)" "./opt/"
  expect_success dpkg-deb --field packages/plait_*.deb Depends
  expect_output libhwloc
  expect_no_output mpi
}

test_only_mpirun_keeps_its_symbols_for_debuggers() {
  expect_success gdb -batch -nx -ex 'ptype MPIR_proctable' /opt/plait/bin/mpirun
  expect_output executable_name
  expect_success file -L /opt/plait/bin/plait-info /opt/plait/bin/plait-bench
  expect_lines 2 ', stripped'
}

test_no_file_names_the_build() {
  expect_status 1 grep -rlF -e "$TEST_SOURCE_DIR/" -e "$TEST_BUILD_DIR/" "$moved" /opt/plait
}

test_every_program_has_a_man_page() {
  local program
  for program in "$moved"/bin/*; do
    user_runs "PATH=$moved/bin:\$PATH man --warnings ${program##*/}"
    expect_output "Plait"
    expect_no_output "troff:"
  done
}

test_completion() {
  user_runs "source $moved/share/bash-completion/completions/mpirun"'
    COMP_WORDS=(mpirun -n 4 --prof) COMP_CWORD=3
    _plait_mpirun mpirun --prof
    echo "${COMPREPLY[*]}"'
  expect_equal "$output" "--profile"
}

run_tests "$@"
