#!/bin/bash
# The library under other MPIs' launchers, and another MPI's library under mpirun.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/jobs.sh"
cd "$scratch"
# Hydra goes by Debian's name for it, since Plait has an mpiexec.hydra too.
require_commands mpiexec.mpich mpirun.openmpi mpicc.mpich
make_hosts 2
open_mpi=(mpirun.openmpi --allow-run-as-root --oversubscribe --mca plm_rsh_agent "$PLAIT_SSH")
probe=$(command -v launch_probe)

test_hydra() {
  expect_success on h1 mpiexec.mpich -launcher-exec "$PLAIT_SSH" -hosts h1,h2 -n 2 "$probe" 1500 : -n 3 "$probe" 1500
  expect_one_job 5
  expect_lines 3 "in program 1"
  expect_status 42 mpiexec.mpich -n 3 "$probe" abort 1 42
}

test_hydra_with_a_port() {
  expect_success on h1 mpiexec.mpich -pmi-port -launcher-exec "$PLAIT_SSH" -hosts h1,h2 -n 1 "$probe" : -n 2 "$probe"
  expect_one_job 3
  expect_lines 2 "in program 1"
  expect_status 42 mpiexec.mpich -pmi-port -n 2 "$probe" abort 1 42
  expect_status 70 env PMI_PORT=localhost:1 PMI_ID=0 launch_probe
  expect_output "cannot reach the launcher at PMI_PORT=localhost:1 (Connection refused)"
}

test_the_innermost_launcher_is_joined() {
  require_pmix
  expect_success mpiexec.mpich -n 1 "${open_mpi[@]}" -n 2 "$probe"
  expect_one_job 2
  expect_success mpiexec.mpich -pmi-port -n 1 "${open_mpi[@]}" -n 2 "$probe"
  expect_one_job 2
  expect_success "${open_mpi[@]}" -n 1 mpiexec.mpich -n 2 "$probe"
  expect_one_job 2
  # Neither rank may take the outer launcher's job of one for its own.
  expect_failure "${open_mpi[@]}" -n 1 mpiexec.mpich -n 2 bash -c 'exec {PMI_FD}<&-; "$0"' "$probe"
  expect_output "A wrapper must leave it open"
}

test_what_mpirun_does_not_serve_gets_an_error_reply() {
  expect_success mpirun -n 1 bash -c '
    ask() { printf "%s\n" "$@" >&"$PMI_FD" && read -r answer rc _ <&"$PMI_FD" && echo "$answer $rc"; }
    block() { printf "%s\n" mcmd=spawn nprocs=1 execname=a totspawns=2 "spawnssofar=$1" "arg1=b cmd=abort" endcmd; }
    ask "cmd=publish_name service=s port=p"
    ask "cmd=lookup_name service=s"
    ask "cmd=unpublish_name service=s"
    ask "$(block 1)" "$(block 2)"
    ask cmd=get_appnum'
  expect_equal "$output" "$(printf 'cmd=%s_result rc=-1\n' publish lookup unpublish spawn)"$'\ncmd=appnum appnum=0'
}

test_open_mpi() {
  require_pmix
  expect_success on h1 "${open_mpi[@]}" --host h1:2,h2:3 -n 2 "$probe" 1500 : --host h2:3 -n 3 "$probe" 1500
  expect_one_job 5
  expect_lines 3 "in program 1"
  # Open MPI 4.1's mpirun may crash if a rank aborts while others are in a fence, with its own library too.
  expect_status 42 "${open_mpi[@]}" -n 3 "$probe" abort-early 1 42
}

test_an_mpi_program_runs_under_both() {
  local program=$TEST_BUILD_DIR/examples/dot_product
  expect_success on h1 mpiexec.mpich -launcher-exec "$PLAIT_SSH" -hosts h1,h2 -n 4 "$program"
  expect_line "on 4 ranks .* which is right"
  require_pmix
  expect_success on h1 "${open_mpi[@]}" --host h1:2,h2:2 "$program"
  expect_line "on 4 ranks .* which is right"
}

test_a_launcher_that_cannot_be_joined_is_refused() {
  local mark
  for mark in OMPI_COMM_WORLD_SIZE=4 SLURM_STEP_NUM_TASKS=2 PBS_VNODENUM=1 PMI_PORT=localhost:1 PMIX_NAMESPACE=gone; do
    expect_status 70 env PMI_RANK=0 "$mark" launch_probe
    expect_output "srun --mpi=pmi2"
  done
  expect_status 70 env PMI_RANK=0 PMI_SIZE=2 PMI_FD=99 launch_probe
  expect_output "A wrapper must leave it open"
}

test_mpich_itself_runs_under_mpirun() {
  cat >sum.c <<END
#include <mpi.h>
#include <stdio.h>
int main(int argc, char** argv) {
  int rank, sum;
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Get_library_version(version, &rank);
  printf("%.5s %d\n", version, sum);
  return MPI_Finalize();
}
END
  mpicc.mpich sum.c -o sum
  expect_success mpirun --abi none -n 3 ./sum
  expect_lines 3 '^MPICH 3$'
}

run_tests "$@"
