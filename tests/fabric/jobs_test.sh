#!/bin/bash
# jobs_test.sh PLUG-IN [TEST...]: jobs over a library's TCP back end, between hosts with two rails.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/fabric/traffic.sh
source "$(dirname "$0")/traffic.sh"
# shellcheck source=tests/transports/gates.sh
source "$(dirname "$0")/../transports/gates.sh"

readonly plugin=$1
export PLAIT_TRANSPORTS=shm,$plugin,tcp PLAIT_OFI_PROVIDER=tcp UCX_TLS=tcp
readonly no_device=(PLAIT_OFI_PROVIDER=absent UCX_NET_DEVICES=absent0)

# Leaves the first rail to mpirun and to Plait's own tcp.
keep_to_second_rail() {
  export PLAIT_TCP_INTERFACES=rail1
  if [[ $plugin == ofi ]]; then export FI_TCP_IFACE=rail2; else export UCX_NET_DEVICES=rail2; fi
}

# The switches are on the head, and rank 0 is not.
readonly cut_second_rail="on head ip link set h2-2 nomaster"

test_stripes_over_every_device() {
  make_hosts 2 --rails 2
  expect_traffic --host h1,h2 fabric_traffic true
  expect_bulk_on "$plugin rail1"
  expect_bulk_on "$plugin rail2"
  expect_no_output "rail tcp"
  expect_warnings 0
}

test_the_mpi_cases() {
  make_hosts 2 --rails 2
  PLAIT_TRANSPORTS=$plugin expect_success mpirun --host h1,h2 mpi-cases --threads
  expect_line '^[1-9][0-9]+ cases passed on 2 ranks$'
  expect_warnings 0
}

test_spawned_jobs_join_over_it_and_part() {
  make_hosts 2 --rails 2
  PLAIT_TRANSPORTS=$plugin expect_success mpirun --host h1:1,h2:3 -n 1 joining-scenes grandparents
  expect_output "grandparents has ended"
  expect_warnings 0
}

test_a_rank_that_computes_is_not_dead() {
  make_hosts 2
  export PLAIT_FABRIC_TIMEOUT=2 PLAIT_CONNECT_TIMEOUT=4 PLAIT_PROGRESS_THREADS=0
  expect_traffic --host h1,h2 fabric_traffic "sleep 6"
  expect_warnings 0
}

test_a_rail_may_return_while_a_rank_computes() {
  make_hosts 2 --rails 2
  keep_to_second_rail
  export PLAIT_TRANSPORTS=$plugin PLAIT_FABRIC_TIMEOUT=1 PLAIT_RECONNECT_TIMEOUT=8 PLAIT_PROGRESS_THREADS=0
  start_gated_job 2 --host h1,h2 gated_gather "$gates" 1 connected
  cut_rail_silently h2 2
  open_gates 0
  wait_until 60 grep -q "lost the $plugin rail" "$gates/log"
  restore_rail h2 2
  sleep 9 # outlasts the timeout
  open_gates 1
  expect_gated_job_succeeds
}

test_a_rank_may_stop_in_a_debugger() {
  make_hosts 2
  local stop="kill -STOP \$(cat $scratch/pid); (sleep 5; kill -CONT \$(cat $scratch/pid)) &"
  PLAIT_FABRIC_TIMEOUT=0 expect_traffic --host h1 -n 1 fabric_traffic "$stop" : \
    --host h2 -n 1 sh -c "echo \$\$ >$scratch/pid && exec fabric_traffic true"
  expect_warnings 0
}

test_survives_the_loss_of_one_device() {
  make_hosts 2 --rails 2
  expect_traffic --host h1,h2 fabric_traffic "ip link set rail2 down"
  expect_warnings 1
  expect_line "lost the $plugin rail rail2 .*going on over the other rails"
  expect_no_output "rail tcp"
}

test_tcp_takes_over_from_a_fabric_that_goes_silent() {
  make_hosts 2 --rails 2
  keep_to_second_rail
  export PLAIT_FABRIC_TIMEOUT=1
  expect_traffic --host h1,h2 fabric_traffic "$cut_second_rail"
  expect_warnings 1
  # Both ends wait equally long, so either may notice first.
  expect_line "lost the $plugin rail .*(no answer|a transfer stalled on it).*falling back to tcp"
  expect_bulk_on "$plugin rail2"
  expect_bulk_on tcp
}

test_the_job_stops_if_nothing_can_take_over() {
  make_hosts 2 --rails 2
  keep_to_second_rail
  export PLAIT_TRANSPORTS=$plugin PLAIT_FABRIC_TIMEOUT=1 PLAIT_RECONNECT_TIMEOUT=0.5
  expect_failure mpirun --host h1,h2 fabric_traffic "$cut_second_rail"
  expect_line "cannot reach rank . on h.*PLAIT_RECONNECT_TIMEOUT"
}

# Sets `stuck_traffic` to a program whose library cannot close anything while the file $STUCK_FLAG exists.
prepare_stuck_traffic() {
  export STUCK_FLAG=$scratch/stuck PLAIT_CONNECT_TIMEOUT=2 PLAIT_RECONNECT_TIMEOUT=0
  rm -f "$STUCK_FLAG"
  stuck_traffic=(env LD_PRELOAD="$TEST_BUILD_DIR/tests/fabric/libstuck_driver.so"
    ASAN_OPTIONS=verify_asan_link_order=0 fabric_traffic)
}

test_a_driver_that_is_stuck_on_a_dead_device_stops_the_job() {
  make_hosts 2 --rails 2
  prepare_stuck_traffic
  local fault="touch $STUCK_FLAG && ip link set rail2 down"
  expect_failure mpirun --host h1 -n 1 "${stuck_traffic[@]}" "$fault" : --host h2 -n 1 fabric_traffic true
  expect_line "error: rank 0 on h1: a call to the fabric library has not returned .*rail2 is down"
}

test_a_driver_that_is_stuck_on_a_dead_path_stops_the_job() {
  make_hosts 2 --rails 2
  keep_to_second_rail
  prepare_stuck_traffic
  PLAIT_FABRIC_TIMEOUT=1 expect_failure mpirun --host h1,h2 "${stuck_traffic[@]}" "$cut_second_rail && touch $STUCK_FLAG"
  expect_line "error: rank . on h.: a call to the fabric library has not returned .*a rail was lost"
}

# survives_a_slow_driver [COMMAND]: it lets go once the job has warned of it.
survives_a_slow_driver() {
  : >"$scratch/log" # lest an earlier job's warning be found
  timeout 60 mpirun --host h1,h2 "${stuck_traffic[@]}" "$@" >"$scratch/log" 2>&1 &
  local job=$!
  wait_until 50 grep -q "warning: .* a call to the fabric library has not returned" "$scratch/log"
  wait_until 50 rm "$STUCK_FLAG"
  wait "$job" || fail "the job failed: $(<"$scratch/log")"
}

test_a_slow_driver_only_gets_a_warning() {
  make_hosts 2
  prepare_stuck_traffic
  survives_a_slow_driver "touch $STUCK_FLAG"
}

test_a_driver_that_is_slow_to_start_gets_a_warning() {
  make_hosts 2
  prepare_stuck_traffic
  touch "$STUCK_FLAG"
  survives_a_slow_driver
}

test_falls_back_if_it_cannot_connect() {
  make_hosts 2 --rails 2
  keep_to_second_rail
  cut_rail_silently h2 2
  export PLAIT_CONNECT_TIMEOUT=1.5
  expect_traffic --host h1,h2 fabric_traffic
  expect_line "$plugin cannot reach rank . on h. \(rail2 -> rail2: .+\); falling back to tcp"
  expect_bulk_on tcp
}

test_a_firewall_costs_one_timeout_and_one_warning() {
  make_hosts 2 --rails 2
  keep_to_second_rail
  drop_arrivals h2 2 ip protocol tcp
  export PLAIT_CONNECT_TIMEOUT=1.5
  expect_success mpirun --host h1:2,h2:3 mpi-cases point_to_point
  expect_warnings 1
  expect_line "$plugin cannot reach rank . on h. .*falling back to tcp"
}

test_says_why_ports_do_not_match() {
  make_hosts 2
  PLAIT_TRANSPORTS=$plugin FI_TCP_IFACE=lo UCX_NET_DEVICES=lo expect_failure mpirun --host h1,h2 fabric_traffic
  expect_line "no ports match: here is lo .*only within its host"
}

if [[ $plugin == ucx ]]; then
  test_hosts_with_different_segments_use_the_next_transport() {
    make_hosts 2
    expect_traffic --host h1 -n 1 fabric_traffic : --host h2 -n 1 env UCX_TCP_RX_SEG_SIZE=64k fabric_traffic
    expect_line "no ports match: .*UCX_TCP_RX_SEG_SIZE=64k"
    expect_bulk_on tcp
  }
fi

test_small_messages_take_the_near_port() {
  make_hosts 2 --rails 2
  cd "$scratch" && mkdir -p near far/device
  echo up | tee near/operstate >far/operstate
  echo 0 >far/device/local_cpus
  local near host seconds
  for near in 1 2; do
    for host in h1 h2; do
      on "$host" sh -c "mount -t tmpfs made-up /sys/class/net &&
        ln -s $PWD/near /sys/class/net/rail$near && ln -s $PWD/far /sys/class/net/rail$((3 - near))"
    done
    # A busy machine needs longer to send enough.
    for seconds in 0.3 3 10; do
      PLAIT_VERBOSE=2 expect_success mpirun --host h1,h2 plait-bench latency:1K --time "$seconds"
      [[ ! $output =~ "to rank 1: sent "[0-9]{6} ]] || break
    done
    expect_line "rail $plugin rail$near .* to rank 1: sent [0-9]{6,} bytes"
  done
}

test_leaving_verbs_out_does_not_bring_ucx_in() {
  make_hosts 2
  local host
  for host in h1 h2; do on "$host" sh -c "mount -t tmpfs made-up /sys/class && mkdir -p /sys/class/infiniband/mock0"; done
  PLAIT_TRANSPORTS=^verbs expect_traffic --host h1,h2 fabric_traffic
  expect_no_output ucx
}

test_falls_back_if_it_cannot_start() {
  make_hosts 2
  expect_traffic --host h1,h2 env "${no_device[@]}" fabric_traffic
  expect_lines 1 "warning.*the $plugin transport cannot start: .*absent"
  expect_no_output "UCX  WARN"
  expect_bulk_on tcp

  expect_failure mpirun --host h1,h2 env "${no_device[@]}" PLAIT_TRANSPORTS="$plugin" fabric_traffic
  expect_line "the $plugin transport cannot start: .*PLAIT_TRANSPORTS leaves no other"
}

test_each_pair_uses_what_both_have() {
  make_hosts 3
  expect_traffic --host h1 -n 1 fabric_traffic : --host h2 -n 1 fabric_traffic : \
    --host h3 -n 1 env "${no_device[@]}" fabric_traffic
  expect_bulk_on "$plugin rail1"
  expect_line "rank 1 on h2: rail tcp .* to rank 2: sent [0-9]{7,} bytes"
}

test_a_host_without_rdma_does_not_load_the_library() {
  make_hosts 2
  unset PLAIT_TRANSPORTS
  # shellcheck disable=SC2016
  expect_traffic --host h1,h2 fabric_traffic '! grep -E "libfabric|libucp" /proc/$PPID/maps'
}

run_tests "${@:2}"
