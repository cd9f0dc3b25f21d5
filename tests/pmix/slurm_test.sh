#!/bin/bash
# The time limit that a real Slurm puts on PMIx's fences, and PMIx inside Slurm's PMI-1.

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/../launch/jobs.sh"
# shellcheck source=tests/launch/slurm.sh
source "$(dirname "$0")/../launch/slurm.sh"
cd "$scratch"
require_commands slurmctld slurmd srun munged mungekey mpirun.openmpi
require_real_root

make_hosts 2
start_slurm
export SLURM_PMIX_FENCE=ring

# Slurm counts whole seconds, and looks once in each period, so it may take three periods to notice.
outlast_the_fence_at_finalize() {
  expect_success env SLURM_PMIX_TIMEOUT="$scale" srun -N2 -n5 --mpi=pmix late_rank finalize $((4 * scale))
  expect_lines 5 '^finished$'
}

test_a_rank_may_be_late_to_finalize() { at_some_scale outlast_the_fence_at_finalize; }

run_out_of_time_at_init() {
  expect_failure env SLURM_PMIX_TIMEOUT="$scale" srun -N2 -n2 --mpi=pmix late_rank init 987
  expect_line "rank 0 on h1: .*set SLURM_PMIX_TIMEOUT to more seconds"
}

test_a_rank_that_is_late_to_init_gets_the_remedy_named() { at_some_scale run_out_of_time_at_init; }

test_open_mpis_launcher_may_run_inside_srun() {
  expect_success srun --mpi=pmi2 -n 1 mpirun.openmpi --allow-run-as-root --oversubscribe -n 2 launch_probe
  expect_one_job 2
}

run_tests "$@"
