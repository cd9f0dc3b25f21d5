#!/bin/bash
# Which transports a job tries, on hosts with made-up device files and under other libraries' settings.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
make_hosts 2
cd "$scratch"
readonly hello=$TEST_BUILD_DIR/examples/hello

# have_devices FOLDER...: all that /sys/class holds, on every host.
have_devices() {
  local host
  for host in head h1 h2; do on "$host" sh -c 'mount -t tmpfs made-up /sys/class && cd /sys/class && mkdir -p "$@"' sh "$@"; done
}

# expect_tried LIST [VARIABLE=VALUE]...
expect_tried() {
  expect_success env "${@:2}" plait-info
  expect_line "several hosts tries: $1\$"
}

test_special_fabrics_come_first() {
  have_devices infiniband/efa_0
  expect_tried "shm, efa, verbs, tcp"
  expect_line "one host tries: shm, tcp$"
  expect_line "^ +efa .*never run"
  expect_tried "shm, verbs, tcp" PLAIT_TRANSPORTS=^efa
  expect_tried "shm, efa, tcp" PLAIT_TRANSPORTS=^verbs
  expect_tried "shm, tcp" PLAIT_TRANSPORTS=^ofi
  have_devices infiniband/hfi1_0
  expect_tried "shm, opx, verbs, tcp"
  have_devices cxi/cxi0
  expect_tried "shm, cxi, tcp"
  have_devices infiniband/rdmap16s27/device
  expect_tried "shm, verbs, tcp"
  ln -s ../../../bus/pci/drivers/efa /sys/class/infiniband/rdmap16s27/device/driver
  expect_tried "shm, efa, verbs, tcp"
}

test_a_special_fabric_that_cannot_start_gives_way() {
  have_devices cxi/cxi0 infiniband/hfi1_0
  expect_success mpirun --host h1,h2 "$hello"
  expect_lines 1 "the cxi transport cannot start: .*the provider cxi .*going on with shm, tcp"
  expect_lines 1 "the opx transport cannot start: .*the provider opx .*the provider psm2 "
}

test_leaving_openib_out_keeps_rdma() {
  have_devices infiniband/mlx5_0
  expect_tried "shm, ucx, tcp" OMPI_MCA_btl=^openib
  expect_tried "shm, verbs, tcp" OMPI_MCA_btl=^openib PLAIT_TRANSPORTS=^ucx
  expect_tried "shm, tcp" OMPI_MCA_btl=^openib OMPI_MCA_pml=ob1
  have_devices net
  expect_tried "shm, tcp" OMPI_MCA_btl=^openib
  expect_failure env PLAIT_RDMA=ofi plait-info
  expect_output "PLAIT_RDMA is 'ofi', but must be verbs or ucx"
}

test_a_missing_plugin_does_not_cost_rdma() {
  have_devices infiniband/mlx5_0
  mkdir plugins && cp "$TEST_BUILD_DIR/lib/plait/libplait_ofi.so" plugins
  mount --bind plugins "$TEST_BUILD_DIR/lib/plait"
  trap 'umount "$TEST_BUILD_DIR/lib/plait"' EXIT
  expect_tried "shm, verbs, tcp" OMPI_MCA_btl=^openib
  expect_tried "shm, ucx, verbs, tcp" OMPI_MCA_pml=ucx
  expect_tried "shm, ucx" PLAIT_TRANSPORTS=shm,ucx
}

test_a_layer_keeps_shared_memory() {
  local layer
  for layer in ucx cm; do
    expect_success env PLAIT_VERBOSE=2 mpirun -n 2 --mca pml "$layer" "$hello"
    expect_line "rail shm.* to rank 1"
    expect_lines 0 "rail (ucx|ofi|tcp)"
  done
}

test_a_layer_that_cannot_start_gives_way() {
  expect_success env UCX_TLS=rc mpirun --host h1,h2 --mca pml ucx "$hello"
  expect_lines 1 "the ucx transport cannot start: .*going on with shm, tcp"
}

test_a_launchers_narrow_port_range_stops_no_rank() {
  MPIEXEC_PORT_RANGE=50000:50000 expect_success mpirun --host h1:2,h2 "$hello"
  expect_no_output "cannot start"
  expect_lines 1 "no TCP port from 50000 to 50000 is free, so one outside MPIEXEC_PORT_RANGE is used"
}

run_tests "$@"
