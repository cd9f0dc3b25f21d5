#!/bin/bash
# Cores and GPUs as real ranks see them. The test bed keeps other tests' claims on cores out of sight.

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
make_hosts 2

allowed_cpus() { awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status; }
export -f allowed_cpus

# shellcheck disable=SC2016
readonly show_gpus=(bash -c 'echo "$PMI_RANK $(hostname) ${CUDA_VISIBLE_DEVICES-unset}"')

test_a_rank_is_bound_inside_the_inherited_mask() {
  local last
  last=$(allowed_cpus | grep -o '[0-9]*$')
  expect_success taskset -c "$last" mpirun -n 2 --bind-to core bash -c allowed_cpus
  expect_lines 2 "^$last$"
}

test_the_reported_binding_is_the_real_one() {
  expect_success mpirun -n 1 --bind-to hwthread --report-bindings bash -c allowed_cpus
  expect_line "(cores|CPUs) $(grep -Ex '[0-9]+' <<<"$output")\b"
}

test_more_ranks_than_cores_stay_unbound() {
  local ranks=$(($(nproc) + 1))
  expect_success mpirun -n $ranks bash -c allowed_cpus
  expect_lines $ranks "^$(allowed_cpus)$"
}

test_a_rank_with_unknown_threads_may_use_the_idle_cores() {
  expect_success mpirun -n 1 nproc
  expect_equal "$output" "$(nproc)"
  expect_success env OMP_NUM_THREADS=1 mpirun -n 1 --report-bindings true
  expect_no_output claims
}

test_a_rank_file_binds_on_each_host() {
  local last
  last=$(allowed_cpus | grep -o '[0-9]*$')
  printf 'rank 0=h2 slot=%s\nrank 1=h1 slot=%s\n' "$last" "$last" >"$scratch/ranks"
  # shellcheck disable=SC2016
  expect_success mpirun -rf "$scratch/ranks" --mca rmaps_rank_file_physical 1 \
    bash -c 'echo "$PMI_RANK $(hostname) $(allowed_cpus)"'
  expect_line "^0 h2 .*\b$last\$"
  expect_line "^1 h1 .*\b$last\$"
}

test_this_hosts_topology_may_come_from_a_file() {
  local last
  last=$(allowed_cpus | grep -o '[0-9]*$')
  lstopo-no-graphics --no-io "$scratch/host.xml"
  expect_success env HWLOC_XMLFILE="$scratch/host.xml" taskset -c "$last" mpirun --report-bindings bash -c allowed_cpus
  expect_lines 1 "^$last$"
  expect_line "rank 0 on head: .*(cores|CPUs) $last\b"
}

test_cpus_whose_memory_is_hidden_stay_apart_by_socket() {
  lstopo-no-graphics -i 'package:3 numa:1 core:2 pu:1' --of xml |
    sed 's/allowed_nodeset="[^"]*"/allowed_nodeset="0x1"/' >"$scratch/hidden.xml"
  expect_success env HWLOC_XMLFILE="$scratch/hidden.xml" mpirun -n 3 --map-by numa --dry-run true
  expect_equal "$(grep -o '[0-9]-[0-9]$' <<<"$output" | xargs)" "0-1 2-3 4-5"
}

first_core_is_free() { mpirun -n 1 --dry-run true | grep -q 'claims 0$'; }

test_jobs_keep_off_each_others_cores_until_killed() {
  export HWLOC_SYNTHETIC='package:1 core:4 pu:1'
  mpirun -n 2 bash -c "touch $scratch/started; sleep 987" &
  local first=$!
  wait_until 60 test -e "$scratch/started"
  expect_success env OMP_NUM_THREADS=2 mpirun -n 1 --dry-run true
  expect_output "cores 2-3"
  kill -KILL $first
  wait_until 60 first_core_is_free
}

test_each_host_deals_its_own_gpus() {
  printf 'h1\nh1\nh2\n' >"$scratch/nodes"
  printf 'h1-gpu0\nh1-gpu1\nh2-gpu3\n' >"$scratch/gpus"
  export PLAIT_LAUNCHER=ssh PBS_NODEFILE=$scratch/nodes PBS_GPUFILE=$scratch/gpus CUDA_VISIBLE_DEVICES=0,1
  expect_success on h1 mpirun --gpus-per-rank 1 "${show_gpus[@]}"
  expect_equal "$(sort <<<"$output" | xargs)" "0 h1 0 1 h1 1 2 h2 3"
  expect_success on h1 mpirun "${show_gpus[@]}"
  expect_equal "$(sort <<<"$output" | xargs)" "0 h1 0,1 1 h1 0,1 2 h2 3"
}

test_other_hosts_never_get_the_first_hosts_gpus() {
  expect_success on h1 env CUDA_VISIBLE_DEVICES=5 mpirun --host h1,h2 "${show_gpus[@]}"
  expect_equal "$(sort <<<"$output" | xargs)" "0 h1 5 1 h2 unset"
}

test_a_program_may_choose_its_own_gpu() {
  expect_success env CUDA_VISIBLE_DEVICES=0,1 mpirun "${show_gpus[@]}" : -env CUDA_VISIBLE_DEVICES 1 "${show_gpus[@]}"
  expect_equal "$(sort <<<"$output" | xargs)" "0 head 0,1 1 head 1"
}

test_device_files_are_the_gpus_without_a_scheduler() {
  mkdir "$scratch/dev"
  touch "$scratch"/dev/{null,nvidia2,nvidia5,nvidiactl}
  mount --bind /dev/null "$scratch/dev/null"
  expect_success unshare --mount bash -c "mount --rbind $scratch/dev /dev && mpirun -n 2 --gpus-per-rank 1 --dry-run true"
  expect_lines 1 'GPUs 0$'
  expect_lines 1 'GPUs 1$'
}

test_addresses_of_this_host_need_no_ssh() {
  expect_success on h1 env PLAIT_SSH=false mpirun --host 10.1.0.1,127.0.0.1,localhost,H1 hostname
  expect_lines 4 '^h1$'
}

test_a_bad_host_file_runs_nothing() {
  printf 'h1\nh2 slots=two\n' >"$scratch/bad"
  expect_failure mpirun --hostfile "$scratch/bad" echo started
  expect_output "$scratch/bad:2: slots is 'two'"
  expect_no_output started
}

run_tests "$@"
