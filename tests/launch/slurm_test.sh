#!/bin/bash
# mpirun, and the library without it, under a real Slurm.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/jobs.sh"
# shellcheck source=tests/launch/slurm.sh
source "$(dirname "$0")/slurm.sh"
cd "$scratch"
require_commands slurmctld slurmd sbatch salloc srun munged mungekey
require_real_root

# batch SBATCH_ARGUMENT...: runs a batch script that must succeed, and leaves what it printed in $output.
# Slurm's own wait polls too seldom for a test.
batch() {
  rm -f batch.*
  printf '#!/bin/bash\n%s\necho $? >batch.status\n' "${*: -1}" >batch.sh
  sbatch --quiet --output=batch.out "${@:1:$#-1}" batch.sh
  wait_until 60 test -s batch.status
  output=$(<batch.out)
  [[ $(<batch.status) == 0 ]] || fail "the batch script failed:"$'\n'"$output"
}

make_hosts 3
start_slurm
export PLAIT_SSH=false
readonly show_gpus='sh -c "echo \$(hostname) \$CUDA_VISIBLE_DEVICES"'

test_sbatch_uses_every_slot() {
  batch -N3 -n13 "mpirun launch_probe"
  expect_one_job 13
  expect_lines 13 .
  expect_lines 8 " on h1 "
}

test_salloc_from_outside_the_nodes() {
  expect_success bash -c 'echo typed | salloc --quiet -N3 --ntasks-per-node=2 mpirun sh -c "cat; launch_probe"'
  expect_one_job 6
  expect_lines 1 '^typed$'
}

test_a_spawn_fills_the_allocation_and_a_killed_daemon_takes_no_other_along() {
  start_job salloc --quiet -N3 -n3 mpirun --with-ft ulfm -n 1 service_probe init spawn:2 \
    sh -c 'echo started $PMI_RANK $$ $PPID; exec service_probe init where watch death barrier say:lives finalize' end finalize
  await_lines 3 "started 2\|of 2 on h[23] "
  kill -KILL "$(daemon_process 1)"
  await_job 0
  expect_output "the daemon on h3 has died, so rank 1 of job 1 is dead"
  expect_output "1.0 lives"
}

test_a_lone_process_spawns_on_the_allocation() {
  mkdir bin && cp "$(command -v service_probe)" bin/lone && ln -s "$(command -v mpirun)" bin
  batch -N3 -n3 "bin/lone universe spawn:2 service_probe init where finalize end finalize"
  expect_output "universe 3"
  expect_lines 2 "^1.[01] of 2 on h[23] "
}

test_jobs_run_side_by_side() {
  batch -N3 -n3 --gpus-per-task=2 "seq 4 | xargs -P4 -I{} mpirun sh -c \
    'touch side.{}.\$PMI_RANK; until [ \$(ls side.* | wc -l) = 12 ]; do sleep 0.1; done; echo GPU \$CUDA_VISIBLE_DEVICES'"
  expect_lines 12 '^GPU 0,1$'
}

test_each_host_has_its_own_gpus() {
  batch -N3 -n13 --gpus=7 "mpirun -N 1 $show_gpus"
  expect_sorted "h1 0,1,2,3|h2 0,1|h3 0"
  batch -N3 -n24 --gpus=12 "mpirun -N 1 $show_gpus"
  expect_sorted "h1 0,1,2,3|h2 0,1,2,3|h3 0,1,2,3"
  batch -N3 -n3 --gres=gpu:2 "mpirun $show_gpus"
  expect_sorted "h1 0,1|h2 0,1|h3 0,1"
  batch -N3 -n7 --gpus-per-task=1 "mpirun -N 1 $show_gpus; mpirun --gpus-per-rank 1 $show_gpus"
  expect_sorted "h1 0|h1 0,1,2,3|h1 1|h1 2|h1 3|h2 0|h2 0,1|h2 1|h3 0|h3 0"
}

test_what_describes_tasks_does_not_shrink_the_daemons_step() {
  local show='sh -c "echo \$(hostname) \$CUDA_VISIBLE_DEVICES \$SLURM_CPUS_ON_NODE \$SLURM_CPUS_PER_GPU"'
  batch -N2 -n2 --gres=gpu:2 --cpus-per-gpu=3 "SLURM_LABELIO=1 SLURM_STDINMODE=none mpirun $show"
  expect_sorted "h1 0,1 6 3|h2 0,1 6 3"
  batch -N2 -n2 --sockets-per-node=1 --gpus-per-socket=2 --ntasks-per-socket=1 "mpirun $show_gpus"
  expect_sorted "h1 0,1|h2 0,1"
}

test_each_program_gets_its_group_of_a_heterogeneous_job() {
  batch -w h1 -n1 : -w 'h[2-3]' -N2 -n2 --gpus-per-task=2 \
    "mpirun -n 1 launch_probe : -n 2 launch_probe && mpirun -H h3 $show_gpus"
  expect_one_job 3
  expect_line "^rank 0 .* on h1 "
  expect_line "^rank 2 .* on h3 "
  expect_line "^h3 0,1$"
  expect_success salloc --quiet -w h2 -n2 : -w h1 -n1 mpirun -n 2 hostname : -n 1 echo last
  expect_sorted "h2|h2|last"
}

test_a_failure_names_its_host() {
  expect_status 7 salloc --quiet -N2 -n2 mpirun launch_probe exit 1 7
  expect_output "mpirun: rank 1 on h2 exited with status 7"
  expect_status 1 salloc --quiet -N1 mpirun --launcher slurm --host h1,h3 true
  expect_line "cannot start on h1, h3: srun exited with status 1"
}

test_nothing_outlives_a_killed_mpirun() {
  start_job salloc --quiet -N2 -n2 bash -c '"$@" & echo "$!" >mpirun.pid; wait; until [ -e checked ]; do sleep 0.1; done' \
    - mpirun --stdin none bash -c 'sleep "$((900 + 87))" & echo started; wait'
  await_lines 2 started
  kill -KILL "$(<mpirun.pid)"
  wait_until 5 nodes_run_no_job
  touch checked
  await_job 0
}
nodes_run_no_job() { ! grep -qsaE 'sleep.98[7]|--daemo[n]' /proc/[0-9]*/cmdline; }

test_the_library_joins_srun() {
  local interface
  for interface in pmi2 pmix; do
    [[ $interface != pmix ]] || require_pmix
    expect_success srun -N3 -n5 --mpi="$interface" launch_probe 1500
    expect_one_job 5
    expect_failure srun -N2 -n2 --mpi="$interface" launch_probe abort 1 42
  done
}

test_the_library_refuses_srun_without_pmi() {
  expect_failure srun -N2 -n2 --mpi=none launch_probe
  expect_lines 2 "one of several.*srun --mpi=pmi2"
  batch -N2 -n2 launch_probe
  expect_one_job 1
}

test_the_example_script() {
  cp "$TEST_BUILD_DIR/examples/dot_product" .
  sbatch --quiet --output=example.out "$TEST_SOURCE_DIR/examples/job.slurm"
  wait_until 60 grep -qs "Dot product" example.out
  output=$(<example.out)
  expect_line "on 24 ranks .* which is right"
  for interface in pmi2 pmix; do
    [[ $interface != pmix ]] || require_pmix
    expect_success srun -N3 -n6 --mpi="$interface" ./dot_product
    expect_line "on 6 ranks .* which is right"
  done
}

run_tests "$@"
