#!/bin/bash
# mpirun under stand-ins for LSF and Flux, which Debian does not package, and what every starter must carry over.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/../launch/jobs.sh"
stand_ins=$(dirname "$0")/bin
cd "$scratch"
make_hosts 3 --rails 2
mkdir home
export HOME=$scratch/home

enter_lsf_job() {
  rm -f /run/bed/scheduler.log
  export LSB_JOBID=7 LSB_MCPU_HOSTS="h1 2 h2 2 h3 1 " LSF_BINDIR=$stand_ins PLAIT_SSH=false
}

enter_flux_instance() {
  rm -f /run/bed/scheduler.log
  cat >resources <<'END'
{"version":1,"execution":{"R_lite":[{"rank":"0-1","children":{"core":"0-1","gpu":"0"}},
 {"rank":"2","children":{"core":"0","gpu":"2-3"}}],"starttime":0.0,"expiration":0.0,"nodelist":["h[1-3]"]}}
END
  export FLUX_URI=local://$scratch/resources PATH=$stand_ins:$PATH PLAIT_SSH=false
}

expect_the_whole_allocation() {
  expect_success on h1 mpirun launch_probe
  expect_one_job 5
  expect_lines 2 "^rank [23] .* on h2 "
  expect_lines 5 .
  expect_equal "$(sort /run/bed/scheduler.log | xargs)" "h2 h3"
}

test_lsf() {
  enter_lsf_job
  expect_the_whole_allocation
  expect_success on h1 env CUDA_VISIBLE_DEVICES=1 mpirun -N 1 sh -c 'echo $(hostname) $CUDA_VISIBLE_DEVICES'
  expect_sorted "h1 1|h2|h3"
}

test_lsf_takes_a_home_folder_with_any_name_as_text() {
  enter_lsf_job
  mkdir "it's \$(here)"
  expect_success on h1 env HOME="$scratch/it's \$(here)" mpirun -H h2 hostname
  expect_equal "$output" h2
}

test_flux() {
  enter_flux_instance
  expect_the_whole_allocation
  expect_success on h1 env CUDA_VISIBLE_DEVICES=0 mpirun -N 1 sh -c 'echo $CUDA_VISIBLE_DEVICES ${FLUX_URI##*/}'
  expect_sorted "0 resources|0 resources-1|2,3 resources-2"
}

test_a_host_outside_the_job_is_reached_by_ssh_with_a_note() {
  expect_success on h1 env LSB_MCPU_HOSTS="h1 1 h2 1" LSF_BINDIR="$stand_ins" mpirun -H h3 hostname
  expect_line "^mpirun: other hosts are reached by ssh, not through LSF, since h3 is not in this job"
  expect_line "^h3$"
}

test_exported_gpu_variables_hold_where_slurm_sets_none() {
  local nodes show=(sh -c 'echo $ZE_AFFINITY_MASK $ROCR_VISIBLE_DEVICES')
  for nodes in "h[1-2]" ""; do
    expect_success env SLURM_JOB_ID=1 SLURM_JOB_NODELIST="$nodes" ZE_AFFINITY_MASK=0.1 ROCR_VISIBLE_DEVICES=3 \
      mpirun --launcher ssh -H h1,h2 -x ZE_AFFINITY_MASK -x ROCR_VISIBLE_DEVICES "${show[@]}"
    expect_sorted "0.1 3|0.1 3"
  done
}

test_a_failed_job_leaves_no_late_qrsh_in_a_slot() {
  mkdir late && printf '%s\n' "h1 1" "h2 1" >late/hosts
  printf '#!/bin/sh\nsleep 1\non "$3" sh -c "$4"\ntouch "%s/late/ended"\n' "$scratch" >late/qrsh
  chmod +x late/qrsh
  expect_failure on h1 env JOB_ID=7 PE_HOSTFILE=late/hosts PATH="$scratch/late:$PATH" mpirun ./missing
  [[ -e late/ended ]] || fail "mpirun has ended before its qrsh"
}

test_ranks_get_the_file_mask_of_mpirun() {
  printf '#!/bin/sh\numask 077\nexec %s "$@"\n' "$PLAIT_SSH" >strict_ssh && chmod +x strict_ssh
  umask 002
  expect_success env PLAIT_SSH="$scratch/strict_ssh" mpirun -H localhost,h2 sh -c umask
  expect_sorted "0002|0002"
}

test_a_containers_list_of_gpus_stays_on_its_host() {
  expect_success env NVIDIA_VISIBLE_DEVICES=none mpirun -H h2 sh -c 'echo ${NVIDIA_VISIBLE_DEVICES-unset}'
  expect_equal "$output" unset
}

test_a_host_file_chooses_each_hosts_interface() {
  echo "10.2.0.1 h1-fast" >>"$(hosts_file h1)"
  printf '%s\n' "h1:1 ifhn=h1-fast" "h2:1 ifhn=10.2.0.2" h3:1 >machines
  expect_success mpirun -f machines sh -c 'echo $(hostname) $PLAIT_TCP_INTERFACES'
  expect_sorted "h1 10.2.0.1|h2 10.2.0.2|h3"
  expect_success mpirun -f machines --dry-run true
  expect_line "^rank 0 on h1: .*, reached at h1-fast$"
  echo "h1:1 ifhn=10.2.0.2" >machines
  expect_failure mpirun -f machines true
  expect_output "on h1: ifhn=10.2.0.2 is not an address of this host"
}

run_tests "$@"
