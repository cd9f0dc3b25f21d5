#!/bin/bash
# Every released setting, and every setting of Open MPI and Intel MPI that the release mapped to one.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
cd "$scratch"
readonly hello=$TEST_BUILD_DIR/examples/hello

# Each has a value that is not its default.
readonly settings=(
  "PLAIT_TRANSPORTS=tcp,shm" "PLAIT_PLUGIN_PATH=$scratch" PLAIT_VERBOSE=2 PLAIT_CONNECT_AT_INIT=1
  PLAIT_CONNECT_TIMEOUT=100 PLAIT_RECONNECT_TIMEOUT=100.5 PLAIT_PROGRESS_THREADS=2 PLAIT_SHM_SINGLE_COPY=0
  PLAIT_TCP_INTERFACES=lo PLAIT_TCP_STREAMS=2 PLAIT_TCP_PORTS=50000-50099 PLAIT_OFI_PROVIDER=tcp
  PLAIT_FABRIC_TIMEOUT=0 "PLAIT_ALGORITHMS=allreduce=ring,bcast=binomial" PLAIT_REPRODUCIBLE=1 PLAIT_PROFILE=1
  PLAIT_TRACE=timeline.json PLAIT_TRACE_EVENTS=1000 PLAIT_HANG_TIMEOUT=1000 PLAIT_CHECK=1 PLAIT_LAUNCHER=local
  "PLAIT_SSH=ssh -x" PLAIT_HOST_TIMEOUT=200
)

test_each_setting_is_known() {
  local setting
  expect_success env "${settings[@]}" plait-info --settings
  for setting in "${settings[@]}"; do expect_line "^ +$setting \(.*set here\)"; done
}

test_a_job_takes_them_all() {
  expect_success env "${settings[@]}" mpirun -n 2 --bind-to none "$hello"
  expect_no_output "is not a setting"
  expect_line 'rail tcp.* to rank 1'
  expect_no_output "rail shm"
  expect_line '[Pp]rofile'
  expect_success grep -q traceEvents timeline.json
}

test_the_released_algorithms_can_be_forced() {
  local choice
  for choice in barrier={recursive_doubling,recursive_multiplying,shared_slots,hierarchical} \
    bcast={linear,binomial,knomial,chain,scatter_allgather,shared_slots,hierarchical} \
    gather={linear,binomial,knomial,shared_slots,hierarchical} gatherv=linear \
    scatter={linear,binomial,knomial,shared_slots,hierarchical} scatterv=linear \
    allgather={linear,bruck,ring,shared_slots,hierarchical} allgatherv={linear,bruck,ring,hierarchical} \
    alltoall={linear,bruck,shared_slots,hierarchical} alltoallv=linear \
    reduce={linear,binomial,knomial,chain,pairwise,halving,shared_slots,shared_slices,hierarchical} \
    allreduce={recursive_doubling,recursive_multiplying,ring,pairwise,halving,reduce_bcast,shared_slots,shared_slices,hierarchical} \
    reduce_scatter={ring,pairwise,halving,allreduce,hierarchical} scan={chain,recursive_doubling} \
    exscan={chain,recursive_doubling} neighbor=linear; do
    expect_success env PLAIT_ALGORITHMS="$choice" "$hello"
    expect_no_output warning
  done
}

# expect_mapping FOREIGN=VALUE... SETTING=VALUE
expect_mapping() {
  expect_success env -u PLAIT_SSH "${@:1:$#-1}" plait-info --settings
  expect_output "  ${!#} ("
}

test_open_mpis_settings() {
  local name
  for name in shm sm vader smcuda; do expect_mapping OMPI_MCA_btl="self,$name,tcp" PLAIT_TRANSPORTS=shm,tcp; done
  expect_mapping OMPI_MCA_btl=^tcp PLAIT_TRANSPORTS=^tcp
  expect_mapping OMPI_MCA_btl=vader,openib PLAIT_TRANSPORTS=shm,verbs
  expect_mapping OMPI_MCA_pml=ob1 OMPI_MCA_btl=tcp PLAIT_TRANSPORTS=tcp
  for name in ucx:ucx cm:ofi; do
    expect_success env OMPI_MCA_pml="${name%:*}" plait-info --settings
    expect_line "PLAIT_TRANSPORTS=[a-z,]*${name#*:}"
  done
  expect_mapping OMPI_MCA_btl_tcp_if_include=eth0 PLAIT_TCP_INTERFACES=eth0
  expect_mapping OMPI_MCA_btl_tcp_if_exclude=eth0 PLAIT_TCP_INTERFACES=^eth0
  expect_mapping OMPI_MCA_btl_tcp_links=3 PLAIT_TCP_STREAMS=3
  for name in rsh:ssh ssh:ssh slurm:slurm tm:pbs; do
    expect_mapping OMPI_MCA_plm="${name%:*}" PLAIT_LAUNCHER="${name#*:}"
  done
  for name in plm_rsh plm_ssh orte_rsh; do expect_mapping "OMPI_MCA_${name}_agent=shell : rsh" PLAIT_SSH=shell; done
}

test_intel_mpis_settings() {
  local name
  for name in ofa:verbs dapl:verbs ofi:ofi tmi:ofi; do
    expect_mapping I_MPI_FABRICS="shm:${name%:*}" PLAIT_TRANSPORTS="shm,${name#*:},tcp"
  done
  expect_mapping I_MPI_FABRICS_LIST=tcp PLAIT_TRANSPORTS=shm,tcp
  for name in I_MPI_FALLBACK I_MPI_FALLBACK_DEVICE; do
    expect_mapping "$name=0" I_MPI_FABRICS=shm:ofi PLAIT_TRANSPORTS=shm,ofi
  done
  for name in ssh:ssh slurm:slurm pbs:pbs pbsdsh:pbs fork:local; do
    expect_mapping I_MPI_HYDRA_BOOTSTRAP="${name%:*}" PLAIT_LAUNCHER="${name#*:}"
  done
  for name in I_MPI_HYDRA_BOOTSTRAP_EXEC I_MPI_MPD_RSH; do expect_mapping "$name=shell" PLAIT_SSH=shell; done
  for name in I_MPI_USE_DYNAMIC_CONNECTIONS I_MPI_DYNAMIC_CONNECTION; do
    expect_mapping "$name=0" PLAIT_CONNECT_AT_INIT=1
  done
  expect_mapping I_MPI_DEBUG=5 PLAIT_VERBOSE=1
  expect_mapping I_MPI_HYDRA_IFACE=eth0 PLAIT_TCP_INTERFACES=eth0
  expect_mapping I_MPI_PORT_RANGE=50000:50100 PLAIT_TCP_PORTS=50000:50100
  expect_mapping I_MPI_OFI_PROVIDER=verbs PLAIT_OFI_PROVIDER=verbs
}

run_tests "$@"
