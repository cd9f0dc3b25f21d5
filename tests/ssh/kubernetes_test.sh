#!/bin/bash
# What Kubernetes' MPI Operator gives to the launcher pod of the job `pi`, with a real sshd in each worker.
# The head stands for the launcher pod, its /etc/hosts for the cluster's DNS, and plain files for cgroups.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/../launch/jobs.sh"
# shellcheck source=tests/ssh/sshd.sh
source "$(dirname "$0")/sshd.sh"
cd "$scratch"
make_hosts 2
hostname pi-launcher
for number in 0 1; do
  on "h$((number + 1))" hostname "pi-worker-$number"
  start_sshd "h$((number + 1))" 2222
done

# As in the operator's images. This ssh notes its arguments.
configure_ssh "Port 2222"
printf '#!/bin/sh\necho "$*" >>%s/calls\nexec %s "$@"\n' "$scratch" "$PLAIT_SSH" >noting-ssh && chmod +x noting-ssh
readonly attempts="-o ConnectionAttempts=10"
export K_MPI_JOB_ROLE=launcher NVIDIA_VISIBLE_DEVICES="" NVIDIA_DRIVER_CAPABILITIES=""

forget_workers() { echo "127.0.0.1 localhost" >/etc/hosts; }
publish_workers() { printf '10.1.0.%d pi-worker-%d.pi.default.svc\n' 1 0 2 1 >>/etc/hosts; }

# expect_the_contract LINE_FORMAT VARIABLE...
expect_the_contract() {
  forget_workers && publish_workers
  # shellcheck disable=SC2059
  printf "$1\n" pi-worker-{0,1}.pi.default.svc >hostfile
  : >calls
  expect_success env PLAIT_SSH="$scratch/noting-ssh" "${@:2}" mpirun -n 4 launch_probe
  expect_one_job 4
  expect_lines 2 "^rank [01] .* on pi-worker-0 "
  expect_lines 2 "^rank [23] .* on pi-worker-1 "
  expect_lines 0 '(_args|_ARGS|hostfile|HOST_FILE|fqdn).* ignored'
  expect_equal "$(cut -d' ' -f1-3 calls | sort | xargs)" \
    "$attempts pi-worker-0.pi.default.svc $attempts pi-worker-1.pi.default.svc"
}

test_the_flavour_for_open_mpi() {
  expect_the_contract "%s slots=2" OMPI_MCA_orte_keep_fqdn_hostnames=true OMPI_MCA_orte_set_default_slots=2 \
    OMPI_MCA_orte_default_hostfile="$scratch/hostfile" OMPI_MCA_plm_rsh_args="$attempts"
}

test_the_flavour_for_intel_mpi() {
  expect_the_contract "%s:2" I_MPI_HYDRA_HOST_FILE="$scratch/hostfile" I_MPI_PERHOST=2 \
    I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS="$attempts"
}

test_the_flavour_for_mpich() {
  expect_the_contract "%s:2" HYDRA_HOST_FILE="$scratch/hostfile" HYDRA_LAUNCH_EXTRA_ARGS="$attempts"
}

# With runLauncherAsWorker. The launcher runs no sshd and its name never resolves; no worker knows any name.
test_names_may_resolve_late_and_ranks_need_none() {
  forget_workers
  printf '%s.pi.default.svc:1\n' pi-launcher pi-worker-{0,1} >hostfile
  HYDRA_HOST_FILE=$scratch/hostfile HYDRA_LAUNCH_EXTRA_ARGS=$attempts \
    start_job mpirun "$TEST_BUILD_DIR/examples/dot_product"
  await_lines 1 "pi-worker-..pi.default.svc yet: its name does not resolve; trying again for up to 90 s"
  sleep 3.5 # a name outside Kubernetes would be given up by now
  publish_workers
  await_job 0
  expect_line "on 3 ranks .* which is right"
}

test_a_name_that_never_resolves_ends_the_job() {
  forget_workers
  expect_status 1 env PLAIT_HOST_TIMEOUT=1 mpirun --host pi-worker-0.pi.default.svc true
  expect_output "cannot start on pi-worker-0.pi.default.svc: no daemon has called after 1 s (PLAIT_HOST_TIMEOUT)"
}

test_ranks_sleep_when_the_quota_is_short() {
  mount -t tmpfs cgroups /sys/fs/cgroup
  trap 'umount /sys/fs/cgroup' EXIT
  mkdir /sys/fs/cgroup/cpu
  echo "50000 100000" >/sys/fs/cgroup/cpu.max
  echo 50000 >/sys/fs/cgroup/cpu/cpu.cfs_quota_us
  echo 100000 >/sys/fs/cgroup/cpu/cpu.cfs_period_us
  expect_success mpirun -n 2 count_sleeps
  ((output >= 50)) || fail "in 200 waits the rank slept only $output times"
}

run_tests "$@"
