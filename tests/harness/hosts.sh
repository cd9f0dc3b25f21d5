# shellcheck shell=bash
# Several hosts on one machine, for tests and benchmarks. Also brings in checks.sh.
#
#   bed_limit=120                                 # optional: seconds until everything is ended (840)
#   source "$(dirname "$0")/../harness/hosts.sh"  # restarts the script inside a private test bed
#   make_hosts 2 --rails 2                        # h1 and h2, each with the interfaces rail1 and rail2
#   shape_rail 1 1gbit
#   mpirun --host h1,h2 program                   # from the host `head`; PLAIT_SSH is an ssh stand-in
#   on h1 mpirun --host h1,h2 program             # `on` runs a command on a host
#   cut_rail_silently h2 1; restore_rail h2 1
#
# The bed has its own network, mounts and process ids, with no route out, and works without root. When the
# script ends, so do all its processes and the files in $scratch. Each host has its own network, hostname,
# /etc/hosts and /dev/shm; other files and the process ids are shared. Host N is 10.R.0.N and fd00:R::N on
# rail R, and its name resolves to rail 1. The head holds the switches, and is number 254 on each.

harness=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# shellcheck source=tests/harness/checks.sh
source "$harness/checks.sh"

readonly bed=/run/bed
readonly scratch=$bed/scratch
readonly head_number=254
hosts=()

restart_in_bed() {
  local isolate=(unshare --net --uts --ipc --mount --pid --kill-child --mount-proc) refusal
  ((EUID == 0)) || isolate+=(--user --map-root-user)
  refusal=$("${isolate[@]}" true 2>&1) || skip "cannot make namespaces: $refusal"
  # The outer shell stays as process 1, to reap orphans.
  TEST_BED_ENTERED=1 exec "${isolate[@]}" bash -c '"$@"; exit' bed \
    timeout --foreground --verbose --kill-after=2 "${bed_limit:-840}" bash "$(realpath "$0")" "$@"
}

# Gives the namespaces of the calling process the identity of a host, and a process that keeps them alive.
settle_host() {
  local folder=$1
  hostname "${folder##*/}"
  mount --bind "$folder/hosts" /etc/hosts
  mount -t tmpfs shm /dev/shm
  mount -t sysfs sys /sys
  (
    sleep infinity &>/dev/null &
    echo $! >"$folder/pid"
  )
}

furnish_bed() {
  mount -t tmpfs run /run
  mkdir -p "$scratch" "$bed/tmp" "$bed/bin" "$bed/hosts/head"
  cp "$harness"/bin/* "$bed/bin"
  mkdir "$bed/stand-in" && cp "$harness/ssh" "$bed/stand-in"
  echo "127.0.0.1 localhost head" >"$bed/hosts/head/hosts"
  settle_host "$bed/hosts/head"
  ip link set lo up
  export PATH=$bed/bin:$PATH TMPDIR=$bed/tmp PLAIT_SSH=$bed/stand-in/ssh
}

# The next functions print `ip -batch` commands or /etc/hosts lines, for the options of make_hosts.

# addresses_of NUMBER RAIL
addresses_of() {
  local network=$(($2 > switches ? 1 : $2))
  [[ $family == 6 ]] || echo "10.$network.$(($2 - network)).$1/16"
  [[ $family == 4 ]] || echo "fd00:$network::$(($2 - network)):$1/64"
}

# raise_interface NAME NUMBER RAIL
raise_interface() {
  echo "link set $1 addrgenmode none"
  addresses_of "$2" "$3" | while read -r address; do
    [[ $address == *:* ]] && echo "address add $address dev $1 nodad" || echo "address add $address dev $1"
  done
  echo "link set $1 up"
}

# All namespaces share the kernel's 1,024 learnt neighbours, which a large bed would overflow.
fixed_neighbours() {
  local rail number address
  for ((rail = 1; rail <= switches; rail++)); do
    for ((number = 1; number <= count; number++)); do addresses_of "$number" "$rail"; done |
      while IFS=/ read -r address _; do
        printf 'neighbour add %s lladdr 02:00:00:00:%02x:%02x dev rail%d\n' \
          "$address" "$rail" "${address##*[.:]}" "$rail"
      done
  done
}

host_names() {
  local number
  printf '127.0.0.1 localhost\n::1 localhost\n'
  {
    addresses_of "$head_number" 1
    for ((number = 1; number <= count; number++)); do addresses_of "$number" 1; done
  } | sed -E "s|([0-9]+)/.*|\1 h\1|; s| h$head_number\$| head|"
}

cabling() {
  local rail number pid
  for ((rail = 1; rail <= switches; rail++)); do
    printf 'link add switch%d address 02:00:00:00:%02x:%02x type bridge mcast_snooping 0\n' \
      "$rail" "$rail" "$head_number"
    raise_interface "switch$rail" "$head_number" "$rail"
  done
  for ((number = 1; number <= count; number++)); do
    read -r pid <"$bed/hosts/h$number/pid"
    for ((rail = 1; rail <= rails; rail++)); do
      printf 'link add h%d-%d type veth peer name rail%d address 02:00:00:00:%02x:%02x netns %d\n' \
        "$number" "$rail" "$rail" "$rail" "$number" "$pid"
      echo "link set h$number-$rail addrgenmode none"
      echo "link set h$number-$rail master switch$((rail > switches ? 1 : rail)) up"
    done
  done
}

host_network() {
  local rail
  echo "link set lo up"
  for ((rail = 1; rail <= rails; rail++)); do raise_interface "rail$rail" "$1" "$rail"; done
  echo "$neighbours"
}

create_host() {
  local folder=$bed/hosts/$1
  mkdir "$folder"
  cp /etc/hosts "$folder/hosts"
  # Without keep_addr_on_down, a rail would come back from `link set down` without its IPv6 address.
  unshare --net --uts --ipc --mount bash -ec "$(declare -f settle_host)
    settle_host $folder
    echo 1 >/proc/sys/net/ipv6/conf/default/keep_addr_on_down"
}

# make_hosts COUNT [--rails N] [--family 4|6|both] [--one-subnet]: replaces the hosts; $hosts lists them.
# With --one-subnet all rails share a switch, and rail R of host N is 10.1.R-1.N.
make_hosts() {
  local count=$1 rails=1 family=4 switches="" neighbours="" number
  shift
  while (($#)); do
    case $1 in
      --rails) rails=$2 && shift ;;
      --family) family=$2 && shift ;;
      --one-subnet) switches=1 ;;
      *) fail "make_hosts has no option $1" ;;
    esac
    shift
  done
  ((count >= 1 && count <= 100)) || fail "make_hosts makes 1 to 100 hosts, not $count"
  switches=${switches:-$rails}
  remove_hosts
  host_names >/etc/hosts
  for ((number = 1; number <= count; number++)); do
    create_host "h$number"
    hosts+=("h$number")
  done
  cabling | ip -batch -
  ((count <= 8)) || neighbours=$(fixed_neighbours)
  for ((number = 1; number <= count; number++)); do host_network "$number" | on "h$number" ip -batch -; done
}

remove_hosts() {
  local folder
  # Deleting a group of links at once is far quicker than deleting each.
  ip -brief link | sed -En 's/^(switch[0-9]+|h[0-9]+-[0-9]+).*/link set \1 group 1/p' | ip -batch -
  [[ -z $(ip link show group 1) ]] || ip link delete group 1
  for folder in "$bed"/hosts/h[0-9]*; do
    [[ ! -d $folder ]] || { kill_host "${folder##*/}" && kill "$(<"$folder/pid")" && rm -r "$folder"; }
  done
  hosts=()
}

# processes_on HOST: their ids, one a line.
processes_on() {
  local keeper link
  read -r keeper <"$bed/hosts/$1/pid"
  for link in /proc/[0-9]*/ns/uts; do
    if [[ $link -ef /proc/$keeper/ns/uts && ${link//[^0-9]/} != "$keeper" ]]; then echo "${link//[^0-9]/}"; fi
  done
}

host_is_idle() { [[ -z $(processes_on "$1") ]]; }

# kill_host HOST: SIGKILL for every process on it. The host itself stays usable.
kill_host() { processes_on "$1" | xargs --no-run-if-empty kill -KILL 2>/dev/null || true; }

# hosts_file HOST: the path of its /etc/hosts. Write to it in place (`sed -i` would replace the file).
hosts_file() { echo "$bed/hosts/$1/hosts"; }

# private_folder HOST PATH: an empty folder that only this host sees, such as /run/sshd.
private_folder() { mkdir -p "$2" && on "$1" mount -t tmpfs private "$2"; }

# pin_hosts: gives each host one core, in turn, for timings. Otherwise all would bind to the first.
pin_hosts() {
  local cores=() range index
  for range in $(taskset --cpu-list --pid $$ | sed 's/.*: //; s/,/ /g'); do
    mapfile -t -O "${#cores[@]}" cores < <(seq "${range%-*}" "${range#*-}")
  done
  for index in "${!hosts[@]}"; do echo "${cores[index % ${#cores[@]}]}" >"$bed/hosts/${hosts[index]}/core"; done
}

# shape_rail RAIL RATE: limits what each host sends, as in `shape_rail 2 1gbit`. Can be changed under traffic.
shape_rail() {
  local host
  for host in "${hosts[@]}"; do
    on "$host" tc qdisc replace dev "rail$1" root tbf rate "$2" burst 512kb latency 20ms
  done
}

# bytes_sent HOST RAIL
bytes_sent() { on "$1" cat "/sys/class/net/rail$2/statistics/tx_bytes"; }

# Faults, each as FUNCTION HOST RAIL. A loud cut takes the interface down; a silent one only stops packets.
cut_rail_loudly() { on "$1" ip link set "rail$2" down; }
cut_rail_silently() { ip link set "$1-$2" nomaster; }

# drop_arrivals HOST RAIL MATCH: drops what arrives and fits an nftables match, such as `ip saddr 10.1.0.3`.
drop_arrivals() {
  on "$1" nft "add table inet rail$2
    add chain inet rail$2 faults { type filter hook input priority 0; }
    add rule inet rail$2 faults iifname rail$2 ${*:3} drop"
}

# lose_packets HOST RAIL PERCENT
lose_packets() { drop_arrivals "$1" "$2" "numgen random mod 100 <= $(($3 - 1))"; }

# Undoes all of the faults above.
restore_rail() {
  local switch=switch$2
  [[ -e /sys/class/net/$switch ]] || switch=switch1
  ip link set "$1-$2" master "$switch"
  on "$1" ip link set "rail$2" up
  on "$1" nft "add table inet rail$2; delete table inet rail$2"
}

PATH=$PATH:/usr/sbin:/sbin
require_commands unshare nsenter ip tc nft
[[ -n ${TEST_BED_ENTERED:-} ]] || restart_in_bed "$@"
unset TEST_BED_ENTERED
furnish_bed
