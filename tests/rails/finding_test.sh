#!/bin/bash
# Which rails a job finds, and what it says when there is none.
# shellcheck source=tests/rails/traffic.sh
source "$(dirname "$0")/traffic.sh"

readonly first="rail1 10.1.0.1 -> 10.1.0.2" second="rail2 10.2.0.1 -> 10.2.0.2"

# Waits until every rail has carried data, so that none is missed for being slow to start.
run_traffic_on() {
  local rail
  start_traffic
  for rail; do await_use h1 "$rail"; done
  stop_traffic
  expect_no_warning
}

test_one_rail_for_each_link_although_it_has_two_ip_versions() {
  make_hosts 2 --rails 2 --family both
  run_traffic_on 1 2
  expect_lines 2 "^plait: rank 0 .*: rail .* sent"
}

test_ipv6_alone() {
  make_hosts 2 --rails 2 --family 6
  run_traffic_on 1 2
  expect_rails "rail1 fd00:1::1 -> fd00:1::2" "rail2 fd00:2::1 -> fd00:2::2"
}

test_ipv6_stands_in_where_ipv4_is_dropped() {
  make_hosts 2 --family both
  drop_arrivals h1 1 ip saddr 10.1.0.2
  run_traffic
  expect_rails "rail1 fd00:1::1 -> fd00:1::2"
}

test_several_nics_on_one_subnet() {
  local host
  make_hosts 2 --rails 2 --one-subnet
  for host in h1 h2; do on "$host" sh -c 'echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore'; done
  start_traffic
  for host in h1 h2; do await_use "$host" 1 && await_use "$host" 2; done
  stop_traffic
  expect_no_warning
  expect_rails "$first" "rail2 10.1.1.1 -> 10.1.1.2"
}

# By default Linux answers ARP on every NIC. Here each answer came from the wrong one.
test_several_nics_on_one_subnet_with_crossed_arp_answers() {
  local host other rail device
  make_hosts 2 --rails 2 --one-subnet
  for host in 1 2; do
    other=$((3 - host))
    for rail in 1 2; do
      for device in rail1 rail2; do
        echo "neighbour add 10.1.$((rail - 1)).$other lladdr 02:00:00:00:0$((3 - rail)):0$other dev $device"
      done
    done | on "h$host" ip -batch -
  done
  run_traffic
}

test_peers_behind_a_router() {
  make_hosts 2 --rails 2
  echo 1 >/proc/sys/net/ipv4/ip_forward
  on h1 ip link delete rail2
  on h2 ip link delete rail1
  on h1 ip route add default via 10.1.0.254
  on h2 ip route add default via 10.2.0.254
  on h2 ip address add 10.2.0.102/16 dev rail2
  run_traffic
  expect_lines 1 "^plait: rank 0 .*: rail .*rail1 10.1.0.1 -> 10.2.0.(2|102) .*sent"
}

# A job that waited for any of these would outlast its limit.
test_dead_ends_cause_no_wait() {
  local host
  make_hosts 2 --rails 2
  for host in h1 h2; do
    on "$host" ip -batch - <<<$'link add docker0 up type bridge\naddress add 172.17.0.1/16 dev docker0'
    sed "s/^.* $host\$/127.0.1.1 $host/" /etc/hosts >"$(hosts_file "$host")"
  done
  drop_arrivals h1 1 ip saddr 10.1.0.2
  drop_arrivals h2 1 ip saddr 10.1.0.1
  PLAIT_CONNECT_TIMEOUT=1000 run_traffic
  expect_rails "$second"
}

test_ranks_of_one_host_use_loopback_only() {
  make_hosts 1 --rails 2
  places=h1:2 PLAIT_TRANSPORTS=tcp run_traffic
  expect_rails "lo 127.0.0.1 -> 127.0.0.1"
}

test_interface_filters() {
  local filter
  make_hosts 2 --rails 3
  for filter in '*2' 10.2.0.0/16 '^*1,10.3.0.0/16'; do
    PLAIT_TCP_INTERFACES=$filter run_traffic
    expect_rails "$second"
  done
}

test_streams() { at_some_scale three_streams_come_up; }

three_streams_come_up() {
  make_hosts 2
  PLAIT_TCP_STREAMS=3 run_traffic $((20 * scale))
  expect_lines 3 "^plait: rank 0 .*: rail .*$first .*sent"
}

test_port_range() {
  local host
  make_hosts 2
  for host in h1 h2; do drop_arrivals "$host" 1 'tcp flags == syn tcp dport != 50000-50009'; done
  places=h1:2,h2:2 PLAIT_TCP_PORTS=50000-50009 run_traffic
}

test_an_unreachable_peer_is_explained() {
  make_hosts 2 --rails 2
  drop_arrivals h1 1 ip saddr 10.1.0.2
  drop_arrivals h2 1 ip saddr 10.1.0.1
  on h1 ip route add prohibit 10.2.0.2
  on h2 ip route add prohibit 10.2.0.1
  PLAIT_CONNECT_TIMEOUT=1 PLAIT_TCP_PORTS=50000-50009 start_traffic
  await_job
  ((status != 0)) || fail "the job succeeded"
  expect_line "10.1.0.[12]:5000[0-9] from rail1 10.1.0.[12]: No answer"
  expect_line "10.2.0.[12]:5000[0-9] from rail2 10.2.0.[12]: Permission denied"
  expect_line "h1.*h2|h2.*h1"
}

test_strays_do_no_harm() {
  local port silent noisy
  make_hosts 2
  start_traffic
  await_rounds 1
  port=$(on h1 ss -Hltnp | sed -En "s/.*:([0-9]+) .*pid=$(<"$control/pid.0"),.*/\1/p" | uniq)
  exec {silent}<>"/dev/tcp/10.1.0.1/$port" {noisy}<>"/dev/tcp/10.1.0.1/$port"
  printf 'Plait\0\2\0' >&"$silent"
  printf 'GET / HTTP/1.0\r\n' >&"$noisy"
  timeout 120 cat <&"$noisy" 2>/dev/null || (($? == 1)) || fail "the stray connection stayed open"
  head --bytes 100000 /dev/urandom >"/dev/tcp/10.1.0.1/$port" 2>/dev/null || true
  await_rounds 3
  stop_traffic
  expect_no_warning
}

run_tests "$@"
