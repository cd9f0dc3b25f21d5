# shellcheck shell=bash
# Gives the guest two Soft-RoCE devices.
#
# rxe0 (netdev rail0, 10.77.0.1) and rxe1 (rail1, 10.77.0.2) share a bridge; use GID index 1.
# `ip link set port1 down` pulls rail1's cable; it only affects traffic between the two devices.
# libfabric's verbs;ofi_rxm needs FI_UNIVERSE_SIZE=16 here, UCX needs UCX_UD_VERBS_ETH_DGID_CHECK=n.

soft_roce_cabling() {
  local number
  echo "link add switch mtu 9000 up type bridge"
  for number in 0 1; do
    echo "link add rail$number mtu 9000 type veth peer name port$number mtu 9000"
    echo "link set port$number master switch up"
    echo "address add 10.77.0.$((number + 1))/24 dev rail$number"
    echo "link set rail$number up"
  done
}

make_soft_roce_devices() {
  local number
  modprobe -a veth bridge sch_netem crc32_generic rdma_rxe rdma_ucm
  printf '127.0.0.1 localhost\n10.77.0.1 %s\n' "$HOSTNAME" >/etc/hosts
  # Both ends of every connection live in one network namespace, hence accept_local.
  echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
  echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore
  echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
  soft_roce_cabling | ip -batch -
  for number in 0 1; do rdma link add "rxe$number" type rxe netdev "rail$number"; done
}
