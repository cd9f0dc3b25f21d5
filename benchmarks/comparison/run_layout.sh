#!/bin/bash
# run_layout.sh BUILD LAYOUT ROUNDS LIBRARIES TEST...: measures one layout on test hosts, the libraries taking
# turns, and adds to BUILD/compare/samples/LAYOUT.csv. Part of benchmarks/compare. Fails if a job of Plait's does.

work=$1/compare line_trip=$1/benchmarks/comparison/line_trip layout=$2 rounds=$3
read -ra libraries <<<"$4"
tests=("${@:5}")

# shellcheck source=benchmarks/comparison/tables.sh
source "$(dirname "$0")/tables.sh"
IFS='|' read -r _ host_count ranks pinned rates seconds limit _ < <(records layouts.txt | grep "^$layout|")
samples=$work/samples/$layout.csv
bed_limit=$((rounds * ${#libraries[@]} * (limit + 2) + 30))
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../../tests/harness/hosts.sh"

build_layout() {
  local host rate rail=0
  make_hosts "$host_count" --rails "$(wc -w <<<"$rates")"
  for rate in ${rates#-}; do shape_rail $((++rail)) "$rate"; done
  PATH=$(dirname "$PLAIT_SSH"):$PATH
  wrapper=()
  ((host_count > 1)) || return 0
  # Launchers bind ranks to the first core of the machine, which all hosts share. So each rank moves back.
  pin_hosts
  for host in "${hosts[@]}"; do
    cp "$bed/hosts/$host/core" "$scratch/$host.core"
    [[ $pinned == hosts ]] || rm "$bed/hosts/$host/core"
  done
  # shellcheck disable=SC2016
  printf '#!/bin/sh\nexec taskset --cpu-list "$(cat %s/"$(hostname)".core)" "$@"\n' "$scratch" >"$scratch/pinned"
  chmod +x "$scratch/pinned"
  wrapper=("$scratch/pinned")
}

# launch_command FAMILY LAUNCHER: sets $launch. The options only describe the layout.
launch_command() {
  local root=${2%/bin/*} host_list each=$((ranks / host_count))
  host_list=$(IFS=, && echo "${hosts[*]}")
  launch=("$2" -n "$ranks")
  case $1 in
    plait) launch=(env LD_LIBRARY_PATH="$root/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "${launch[@]}") ;;
    openmpi) launch+=(--allow-run-as-root) ;;
    intel) launch=(env I_MPI_ROOT="$root" FI_PROVIDER_PATH="$root/lib" LD_LIBRARY_PATH="$root/lib" "${launch[@]}") ;;
  esac
  # Told to oversubscribe, Open MPI 5 would put both ranks on the first of two hosts.
  case $1,$host_count,$each in
    openmpi,1,*) launch+=(--oversubscribe) ;;
    *,1,*) ;;
    openmpi,*,1) launch+=(--host "$host_list") ;;
    # With this mapping Open MPI does not see that its ranks share a core, and would spin.
    openmpi,*) launch+=(--host "$host_list" --map-by "ppr:$each:node:OVERSUBSCRIBE" --mca mpi_yield_when_idle 1) ;;
    *) launch+=(-hosts "$host_list" -ppn "$each") ;;
  esac
}

# run_job LIBRARY: adds its samples, even if the job ends early, and returns its status. Renews $trip.
run_job() {
  local family label launcher host result=0 log=$work/$1/$layout.log trip_before=$trip
  local arguments=("${tests[@]}" --time "$seconds" --folder "$folder" --format csv --no-progress)
  [[ ${tests[0]} != init ]] || arguments=(init)
  { read -r family && read -r label && read -r launcher; } <"$work/$1/about"
  launch_command "$family" "$launcher"
  # The shell on the host keeps the time, so that entering the host does not count.
  # shellcheck disable=SC2016
  on h1 timeout --kill-after=1 "$limit" bash -c 'TIMEFORMAT="elapsed %3R"; time "$@"' job \
    "${launch[@]}" "${wrapper[@]}" "$work/$1/plait-bench" "${arguments[@]}" </dev/null &>"$log" || result=$?
  for host in "${hosts[@]}"; do kill_host "$host"; done
  # Others may lack what a row needs, but the build under test may not.
  if [[ $1 == plait ]] && grep -q '^plait-bench: left out' "$log"; then result=$((result ? result : 1)); fi
  trip=$("$line_trip") || exit
  {
    echo
    tr -d '\r' <"$log" | grep -E '^[a-z_]+(,[-+.e0-9]+){3},' || true
    if [[ ${tests[0]} == init ]] && ((result == 0)); then
      awk -v ranks="$ranks" '$1 == "elapsed" { print "init,0," ranks "," $2 * 1000 ",ms" }' "$log"
    fi
  } | sed "s/^/$layout,$label,$trip_before,$trip,/" >>"$samples"
  return "$result"
}

# library_at ROUND TURN: every second round runs backwards, and the order rotates, so that no library is always
# first or always ahead of another.
library_at() {
  local count=${#libraries[@]}
  echo "${libraries[($1 - $1 % 2 + ($1 % 2 ? count - 1 - $2 : $2)) % count]}"
}

export LC_ALL=C
# The tests of files get the build tree's file system, since $scratch is a tmpfs. A killed job may leave files.
folder=$(mktemp -d "$work/files.XXXXXX")
trap 'rm -r "$folder"' EXIT
build_layout
trip=$("$line_trip")
declare -A too_slow
result=0
for ((round = 0; round < rounds; round++)); do
  [[ ! -t 2 ]] || printf '\r\033[K%s: round %d of %d\r' "$layout" $((round + 1)) "$rounds" >&2
  for ((turn = 0; turn < ${#libraries[@]}; turn++)); do
    library=$(library_at "$round" "$turn")
    [[ -v too_slow[$library] ]] || run_job "$library" && continue
    status=$?
    read -r family <"$work/$library/about"
    if [[ $family != plait ]] && ((status == 124 || status == 137)); then
      too_slow[$library]=1
      echo "compare: $library took over $limit s on $layout, and sits out the other rounds" >&2
    else
      cp "$work/$library/$layout".{log,failed.log}
      echo "compare: $library ended with status $status on $layout; see $work/$library/$layout.failed.log" >&2
      [[ $family != plait ]] || result=1
    fi
  done
done
[[ ! -t 2 ]] || printf '\033[K' >&2
exit "$result"
