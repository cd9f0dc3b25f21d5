#!/bin/bash
# The library under other MPIs' launchers, and another MPI's library under mpirun.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/jobs.sh"
cd "$scratch"
require_commands mpiexec.hydra mpirun.openmpi mpicc.mpich
make_hosts 2
open_mpi=(mpirun.openmpi --allow-run-as-root --oversubscribe --mca plm_rsh_agent "$PLAIT_SSH")
probe=$(command -v launch_probe)

test_hydra() {
  expect_success on h1 mpiexec.hydra -launcher-exec "$PLAIT_SSH" -hosts h1,h2 -n 2 "$probe" 1500 : -n 3 "$probe" 1500
  expect_one_job 5
  expect_lines 3 "in program 1"
  expect_status 42 mpiexec.hydra -n 3 "$probe" abort 1 42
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
  expect_success on h1 mpiexec.hydra -launcher-exec "$PLAIT_SSH" -hosts h1,h2 -n 4 "$program"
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
