#!/bin/bash
# mpirun in a PBS job. No PBS server is packaged, so this sets its variables and stands in for its shells.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/jobs.sh"
stand_ins=$(dirname "$0")/pbs
cd "$scratch"
make_hosts 4
mkdir -p home shells pbs/aux
export HOME=$scratch/home PATH=$scratch/shells:$PATH PLAIT_SSH=false
export PBS_HOME=$scratch/pbs PBS_JOBID=7.server PBS_NODEFILE=$scratch/pbs/aux/7.server PBS_O_WORKDIR=$scratch

# allocate SHELL SLOTS_PER_HOST
allocate() {
  rm -f shells/* pbs/h? /run/bed/pbs.log
  ln -s "$stand_ins/$1" shells
  for host in "${hosts[@]}"; do printf "$host\n%.0s" $(seq "$2"); done >"$PBS_NODEFILE"
}

home_is_empty() { [[ -z $(ls -A "$HOME") ]]; }

expect_two_ranks_on_each_host() {
  expect_one_job 8
  expect_lines 2 "^rank [67] .* on h4 "
  expect_equal "$(cut -d' ' -f1 /run/bed/pbs.log | sort | xargs)" "h2 h3 h4"
  home_is_empty || fail "the launch token is left"
}

test_pbs_tmrsh() {
  allocate pbs_tmrsh 2
  expect_success on h1 mpirun launch_probe
  expect_two_ranks_on_each_host
}

test_pbsdsh_of_pbs_pro() {
  allocate pbsdsh 2
  expect_success on h1 mpirun -hostfile "$PBS_NODEFILE" -np 8 launch_probe
  expect_two_ranks_on_each_host
}

test_pbsdsh_of_torque() {
  allocate pbsdsh 2
  expect_success on h1 env PBS_VERSION=TORQUE-6.1.3 mpirun launch_probe
  expect_two_ranks_on_each_host
}

test_a_spawn_starts_the_daemons_that_it_needs() {
  allocate pbsdsh 1
  local child=(service_probe init where finalize end)
  expect_success on h1 mpirun -n 1 service_probe init universe spawn:2 "${child[@]}" spawn:1 host=h4 "${child[@]}" finalize
  expect_output "universe 4"
  expect_lines 3 "^(1.0 of 2 on h2|1.1 of 2 on h3|2.0 of 1 on h4) "
  home_is_empty || fail "the launch token is left"
}

test_input_reaches_a_remote_rank() {
  allocate pbs_tmrsh 1
  expect_success on h1 bash -c 'echo typed | mpirun --stdin 2 cat'
  expect_equal "$output" typed
}

test_each_host_gets_its_own_gpus() {
  allocate pbs_tmrsh 2
  printf '%s\n' h1-gpu0 h1-gpu1 h2-gpu3 h2-gpu2 >gpus
  local show=(sh -c 'echo $PMI_RANK $CUDA_VISIBLE_DEVICES')
  expect_success on h1 env PBS_GPUFILE=gpus CUDA_VISIBLE_DEVICES=0,1 mpirun -n 4 --gpus-per-rank 1 "${show[@]}"
  expect_line '^1 1$'
  expect_lines 2 '^[23] [23]$'
}

test_an_exported_list_of_gpus_yields_to_each_hosts_own() {
  allocate pbs_tmrsh 1
  echo CUDA_VISIBLE_DEVICES=GPU-b >pbs/h2
  expect_success on h1 env CUDA_VISIBLE_DEVICES=GPU-a mpirun -n 3 -x CUDA_VISIBLE_DEVICES \
    sh -c 'echo $PMI_RANK $CUDA_VISIBLE_DEVICES'
  expect_sorted "0 GPU-a|1 GPU-b|2 GPU-a"
}

test_a_rewritten_node_file_still_names_the_right_hosts() {
  local shell version
  printf '%s\n' h4 h3 >mine
  for shell in pbs_tmrsh: pbsdsh: pbsdsh:TORQUE-6.1.3; do
    allocate "${shell%:*}" 2
    version=${shell#*:}
    expect_success on h1 env PBS_NODEFILE=mine PBS_VERSION="$version" mpirun sh -c 'echo $PMI_RANK $(hostname)'
    expect_sorted "0 h4|1 h3"
  done
}

# in_chunk THREADS MPIRUN_ARGUMENT...: on hosts of eight cores, in a script whose chunk has eight CPUs.
in_chunk() {
  expect_success on h1 env HWLOC_SYNTHETIC="package:1 core:8 pu:1" NCPUS=8 OMP_NUM_THREADS="$1" mpirun "${@:2}"
}

test_a_chunks_threads_are_divided_among_its_ranks() {
  allocate pbs_tmrsh 4
  printf '%s\n' NCPUS=8 OMP_NUM_THREADS=8 >pbs/h2
  in_chunk 8 -n 6 --dry-run true
  expect_lines 1 "^mpirun: PBS's OMP_NUM_THREADS=8 is for a whole chunk"
  expect_line "^rank 1 on h1: cores 2-3, 2 threads$"
  expect_line "^rank 5 on h2: cores 4-7, 4 threads$"
  in_chunk 8 -n 6 sh -c 'echo $(hostname) $OMP_NUM_THREADS'
  expect_lines 1 "^mpirun: PBS's OMP_NUM_THREADS=8"
  expect_lines 4 "^h1 2$"
  expect_lines 2 "^h2 4$"
}

test_the_users_thread_count_is_kept() {
  allocate pbs_tmrsh 2
  printf '%s\n' NCPUS=8 OMP_NUM_THREADS=8 >pbs/h2
  in_chunk 5 -n 4 printenv OMP_NUM_THREADS
  expect_sorted "5|5|5|5"
  in_chunk 8 -n 4 -x OMP_NUM_THREADS printenv OMP_NUM_THREADS
  expect_sorted "8|8|8|8"
}

test_each_host_has_its_own_chunks_threads_and_the_file_mask_of_mpirun() {
  allocate pbsdsh 1
  printf '%s\n' NCPUS=8 OMP_NUM_THREADS=8 >pbs/h2
  umask 002
  expect_success on h1 env NCPUS=1 OMP_NUM_THREADS=1 mpirun -n 2 sh -c 'echo $NCPUS $OMP_NUM_THREADS $(umask)'
  expect_sorted "1 1 0002|8 8 0002"
}

test_daemons_find_the_libraries_of_mpirun() {
  local library folder="$scratch/my lib's \$(touch run) @1!"
  allocate pbs_tmrsh 1
  library=$(ldd "$(command -v mpirun)" | awk '/libhwloc/ { print $3 }')
  mkdir "$folder" own && cp "$library" "$folder" && cp "$library" own
  on h4 mount --bind /dev/null "$library"
  expect_success on h1 env LD_LIBRARY_PATH="$folder/" mpirun -H h4 hostname
  expect_equal "$output" h4

  # A wrapper of ssh may add shells of its own, or have none.
  local wrapper
  for wrapper in '"bash -c \"$*\""' "\"bash -c '\$*'\"" 'env $@'; do
    printf '#!/bin/bash\nshift\nexec %s h4 %s\n' "$bed/stand-in/ssh" "$wrapper" >wrapper && chmod +x wrapper
    expect_success on h1 env LD_LIBRARY_PATH="$folder" PLAIT_SSH="$scratch/wrapper" mpirun --launcher ssh -H h4 hostname
    expect_equal "$output" h4
  done

  # The host's own folders still count.
  echo "LD_LIBRARY_PATH=$scratch/own" >pbs/h4
  on h4 mount -t tmpfs none "$folder"
  expect_success on h1 env LD_LIBRARY_PATH="$folder" mpirun -H h4 hostname
  expect_equal "$output" h4
  on h4 umount "$library" "$folder"
}

test_folders_that_mpirun_does_not_need_stay_off_the_command_line() {
  allocate pbs_tmrsh 1
  expect_success on h1 env LD_LIBRARY_PATH=/opt/lib mpirun -H h2 printenv LD_LIBRARY_PATH
  expect_output /opt/lib
  expect_equal "$(cut -d' ' -f2 /run/bed/pbs.log)" "$(realpath "$(command -v mpirun)")"
}

test_the_token_is_private_and_goes_when_mpirun_is_killed() {
  allocate pbs_tmrsh 1
  rm shells/* && printf '#!/bin/sh\nsleep 987\n' >shells/pbs_tmrsh && chmod +x shells/pbs_tmrsh
  start_job on h1 mpirun sh -c 'echo ready; sleep 987'
  await_lines 1 ready
  expect_equal "$(stat -c %a "$HOME"/.plait-launch-*)" 600
  kill -KILL "$job"
  wait_until 5 home_is_empty
  expect_nothing_left
}

test_the_example_script() {
  allocate pbs_tmrsh 24
  cp "$TEST_BUILD_DIR/examples/dot_product" .
  expect_success on h1 bash "$TEST_SOURCE_DIR/examples/job.pbs"
  expect_line "on 96 ranks .* which is right"
}

run_tests "$@"
