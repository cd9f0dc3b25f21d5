#!/bin/bash
# PREFIX/etc/plait.conf, under mpirun, under another launcher, and with none.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
require_commands mpirun.mpich

readonly etc=$TEST_BUILD_DIR/etc file=$TEST_BUILD_DIR/etc/plait.conf hello=$TEST_BUILD_DIR/examples/hello
mount -t tmpfs private "$etc"
make_hosts 2
private_folder h2 "$etc"
cd "$scratch"

# Each replaces the file, here and on h1, or on h2 alone.
site_says() { printf '%s\n' "$@" >"$file"; }
h2_says() { printf '%s\n' "$@" | on h2 tee "$file" >/dev/null; }

test_plait_info_gives_each_origin() {
  site_says "# Ours" PLAIT_TCP_STREAMS=4 PLAIT_RDMA=ucx PLAIT_TCP_PORTS=5000-5099 PLAIT_HUGE_PAGES=0
  expect_success env PLAIT_RDMA=verbs I_MPI_PORT_RANGE=6000:6099 PLAIT_HUGE_PAGES= plait-info --settings
  expect_output "PLAIT_TCP_STREAMS=4 (number; from $file:2)"
  expect_output "PLAIT_RDMA=verbs (verbs or ucx; set here)"
  expect_output "PLAIT_TCP_PORTS=6000:6099 (range; set here by I_MPI_PORT_RANGE)"
  expect_output "PLAIT_HUGE_PAGES=1 (0 or 1; the default)"
  expect_no_output ignored
}

test_the_file_as_people_save_it() {
  printf '\xef\xbb\xbfexport PLAIT_SSH="ssh -o '\''A b'\''"\r\n\r\n\tplait_ssh_args\t= -p 22  # why\r\nPLAIT_CHECK = Yes' >"$file"
  expect_success env -u PLAIT_SSH plait-info --settings
  expect_output "PLAIT_SSH=ssh -o 'A b' (command; from $file:1)"
  expect_output "PLAIT_SSH_ARGS=-p 22 (options; from $file:3)"
  expect_output "PLAIT_CHECK=Yes (0 or 1; from $file:4)"
}

test_mpiruns_file_holds_on_every_host() {
  site_says PLAIT_VERBOSE=1 PLAIT_TRANSPORTS=tcp PLAIT_REPRODUCIBLE=1
  h2_says "what no rank reads"
  expect_success mpirun --host h2:2,h1 "$hello"
  expect_line "ranks: 3; hosts: 2; transports: tcp$"
  site_says ""
  expect_success mpirun --host h2:2,h1 "$hello"
}

test_variables_and_options_win() {
  site_says PLAIT_VERBOSE=1 PLAIT_TRANSPORTS=tcp
  expect_success mpirun --mca btl self,vader,tcp -n 2 "$hello"
  expect_line "transports: shm, tcp$"
  expect_no_output ignored
  expect_success mpirun -n 2 env I_MPI_FABRICS=shm:tcp "$hello"
  expect_line "transports: shm, tcp$"
  expect_success mpirun -x PLAIT_VERBOSE=0 -n 2 "$hello"
  expect_no_output transports
}

test_mpiruns_own_settings() {
  site_says "PLAIT_SSH=ssh -o Site=1" PLAIT_LAUNCHER=ssh
  unset PLAIT_SSH
  expect_success env SLURM_JOB_ID=1 I_MPI_HYDRA_BOOTSTRAP=slurm mpirun --dry-run --host h1,h2 "$hello"
  expect_output "ssh -o Site=1"
  expect_success env HYDRA_LAUNCHER_EXEC=/bin/true mpirun --dry-run --host h1,h2 "$hello"
  expect_output /bin/true
  expect_no_output Site=1
}

test_without_mpirun() {
  site_says PLAIT_VERBOSE=1 PLAIT_TRANSPORTS=tcp PLAIT_VERBOS=2
  expect_success mpirun.mpich -n 2 "$hello"
  expect_line "ranks: 2; hosts: 1; transports: tcp$"
  expect_lines 1 "$file:3: PLAIT_VERBOS is not a setting; did you mean PLAIT_VERBOSE\?"
  expect_success "$hello"
  expect_output "ranks: 1; hosts: 1"
}

test_hosts_that_would_disagree_are_stopped() {
  local job=(mpirun.mpich -n 1 on h1 "$hello" : -n 1 on h2 "$hello")
  site_says PLAIT_REPRODUCIBLE=1
  h2_says PLAIT_REPRODUCIBLE=yes PLAIT_HUGE_PAGES=0
  expect_success "${job[@]}"
  h2_says ""
  expect_failure "${job[@]}"
  expect_line "rank 1 on h2: this rank and rank 0 on h1 have different defaults .* make $file the same"
}

# expect_refusal LINE MESSAGE COMMAND...
expect_refusal() {
  site_says "" "$1"
  expect_failure "${@:3}"
  expect_output "$2"
  expect_output "$file:2"
}

# shellcheck disable=SC2016
test_a_fault_is_named_with_its_line() {
  expect_refusal PLAIT_TCP_STREAMS=many "must be a whole number" mpirun "$hello"
  expect_refusal PLAIT_TCP_STREAMS=many "must be a whole number" "$hello"
  expect_refusal "PLAIT_CHECK: 1" "is not NAME=VALUE" plait-info
  expect_refusal 'PLAIT_PLUGIN_PATH=$HOME/lib' "nothing is expanded" plait-info
  expect_refusal "PLAIT_SSH=ssh -o 'A b'" "whole value of PLAIT_SSH in quotes" plait-info
  expect_refusal "PLAIT_SSH=ssh PLAIT_CHECK=1" "a line of its own" plait-info
  expect_refusal PLAIT_LAUNCHER=telnet telnet mpirun "$hello"
  expect_refusal PLAIT_TRANSPORTS=tpc "did you mean tcp" mpirun -n 2 "$hello"
  expect_refusal PLAIT_TCP_INTERFACES=10.0.0.0/99 "has the entry" mpirun --host h1,h2 "$hello"
  expect_refusal PLAIT_ALGORITHMS=allreduce=rign "did you mean 'ring'" mpirun -n 2 "$hello"
  expect_refusal PLAIT_ALGORITHMS=allreduce=rign "did you mean 'ring'" plait-info
}

run_tests "$@"
