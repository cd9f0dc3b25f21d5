# shellcheck shell=bash
# A real Slurm on the test hosts. Source it after harness/hosts.sh.
# shellcheck disable=SC2154 # that sets $hosts

nodes_are_idle() { [[ $(sinfo --noheader --format='%t %D' 2>/dev/null) == "idle ${#hosts[@]}" ]]; }

# start_slurm: the controller runs on head, and each of the hosts is a node with eight cores and four GPUs.
start_slurm() {
  local host number
  mkdir /run/munge /run/slurm
  for number in 0 1 2 3; do mknod "/run/slurm/gpu$number" c 1 3; done
  export SLURM_CONF=/run/slurm/slurm.conf
  echo "Name=gpu File=/run/slurm/gpu[0-3]" >/run/slurm/gres.conf
  echo "CgroupPlugin=cgroup/v1" >/run/slurm/cgroup.conf
  cat >"$SLURM_CONF" <<END
ClusterName=bed
SlurmctldHost=head
SlurmUser=root
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/%n
SlurmdPidFile=/run/slurm/%n.pid
SlurmdLogFile=/run/slurm/%n.log
SlurmctldLogFile=/run/slurm/head.log
TmpFS=/run/slurm/tmp
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=h[1-${#hosts[@]}] Sockets=1 CoresPerSocket=8 ThreadsPerCore=1 Gres=gpu:4
PartitionName=all Nodes=ALL Default=YES
END
  mungekey --create --keyfile=/run/munge/key
  munged --force --key-file=/run/munge/key --log-file=/run/munge/log --seed-file=/run/munge/seed 2>/dev/null
  slurmctld -c
  for host in "${hosts[@]}"; do private_folder "$host" /run/slurm/tmp && on "$host" slurmd; done
  wait_until 60 nodes_are_idle
}
