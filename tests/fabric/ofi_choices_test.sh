#!/bin/bash
# Which ports and settings the ofi plug-in takes. Made-up device files present the interface rail1 as a card.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/fabric/traffic.sh
source "$(dirname "$0")/traffic.sh"

export PLAIT_TRANSPORTS=ofi PLAIT_OFI_PROVIDER=tcp UCX_TLS=tcp PLAIT_CONNECT_TIMEOUT=10

write_device_file() { mkdir -p "$(dirname "$scratch/class/$1")" && echo "$2" >"$scratch/class/$1"; }

# uses_the_second_port LINK_LAYER: the first is not cabled.
uses_the_second_port() {
  local host
  write_device_file infiniband/rail1/ports/1/link_layer "$1"
  write_device_file infiniband/rail1/ports/2/link_layer "$1"
  write_device_file infiniband/rail1/ports/1/state "1: DOWN"
  write_device_file infiniband/rail1/ports/2/state "4: ACTIVE"
  make_hosts 2
  for host in h1 h2; do on "$host" mount --bind "$scratch/class" /sys/class; done
  expect_traffic --host h1,h2 fabric_traffic
  expect_bulk_on "ofi rail1:2 -> rail1:2"
  expect_lines 1 "rail ofi .* to rank 1"
}

test_finds_an_infiniband_port_by_its_guid() {
  write_device_file infiniband/rail1/ports/1/gids/0 fe80:0000:0000:0000:0002:c903:00a1:b2c1
  write_device_file infiniband/rail1/ports/2/gids/0 fe80:0000:0000:0000:0002:c903:00a1:b2c2
  write_device_file net/rail1/address 80:00:02:09:fe:80:00:00:00:00:00:00:00:02:c9:03:00:a1:b2:c2
  uses_the_second_port InfiniBand
}

test_finds_a_roce_port_by_its_interfaces() {
  write_device_file infiniband/rail1/ports/1/gid_attrs/ndevs/0 eth0
  write_device_file infiniband/rail1/ports/2/gid_attrs/ndevs/0 eth1
  write_device_file infiniband/rail1/ports/2/gid_attrs/ndevs/2 rail1
  uses_the_second_port Ethernet
}

test_leaves_munmap_to_ucx_in_any_letter_case() {
  make_hosts 2
  PLAIT_TRANSPORTS=ofi,UCX expect_traffic --host h1,h2 fabric_traffic "printenv FI_MR_CACHE_MONITOR"
  expect_output userfaultfd
}

test_verbs_gets_small_buffers_and_copies_no_chunk() {
  make_hosts 2
  PLAIT_OFI_PROVIDER='' FI_PROVIDER=tcp expect_traffic --host h1,h2 fabric_traffic "env | grep FI_OFI_RXM"
  expect_line '^FI_OFI_RXM_SAR_LIMIT=0$'
  expect_line '^FI_OFI_RXM_BUFFER_SIZE=(4096|1280)$'
}

run_tests "$@"
