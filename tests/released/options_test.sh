#!/bin/bash
# Every released option of mpirun, in every spelling, and the variables that stand for options.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
make_hosts 1
cd "$scratch"
printf 'a:2\nb:2\n' >hosts

# Plans a job for hosts with two sockets of two cores of two threads, CPUs 0 to 7.
plan() { expect_success env HWLOC_SYNTHETIC='package:2 core:2 pu:2' mpirun --dry-run "$@" true; }

# expect_hosts HOSTS OPTION...: the hosts of the ranks, in order.
expect_hosts() {
  plan "${@:2}"
  expect_equal "$(sed -nE 's/^rank [0-9]+ on (\w+):.*/\1/p' <<<"$output" | paste -sd' ') for ${*:2}" "$1 for ${*:2}"
}

# expect_cpus CPUS OPTION...
expect_cpus() {
  plan "${@:2}"
  expect_equal "$(sed -E 's/.* ([0-9-]+|not bound)\)?$/\1/' <<<"$output" | paste -sd' ') for ${*:2}" "$1 for ${*:2}"
}

# expect_variable NAME=VALUE OPTION...: what a rank finds in its environment.
expect_variable() {
  expect_success mpirun -n 1 "${@:2}" printenv "${1%%=*}"
  expect_line "^${1#*=}\$"
}

test_ranks_and_hosts() {
  local option
  for option in -n -np -c --np; do expect_hosts "a a a" -H a:4 "$option" 3; done
  for option in --host -host -H -hosts -hostlist; do expect_hosts "a a b" "$option" a:2,b; done
  for option in --hostfile -f -machinefile -machine; do expect_hosts "a a b b" "$option" hosts; done
  for option in -N --npernode -ppn -perhost -grr; do expect_hosts "a b" -f hosts "$option" 1; done
  for option in --bynode -rr --map-by=node; do expect_hosts "a b a b" -f hosts "$option"; done
  expect_hosts "a b" -f hosts --pernode
  expect_hosts "a a b b" -f hosts --map-by slot
  expect_hosts "a b" -f hosts --map-by ppr:1:node
  expect_hosts "a b a" -hosts a,b -n 3
  expect_hosts "a b" -H a -n 1 true : -H b -n 1
  expect_failure mpirun --do-not-launch --nooversubscribe -H a -n 2 true
  expect_output --nooversubscribe
}

test_cores_and_gpus() {
  local option
  for option in --bind-to-core --bind-to=core --bycore --map-by=core; do expect_cpus "0-1 2-3" -n 2 "$option"; done
  for option in --bysocket --map-by=socket --npersocket=1; do expect_cpus "0-3 4-7" -n 2 "$option"; done
  for option in --bind-to-socket --bind-to=socket; do expect_cpus 0-3 -n 1 "$option"; done
  for option in --bind-to-none --bind-to=none; do expect_cpus "not bound" -n 1 "$option"; done
  for option in --cpus-per-rank=2 --cpus-per-proc=2 --map-by=slot:PE=2; do expect_cpus "0-3 4-7" -n 2 "$option"; done
  for option in --use-hwthread-cpus --bind-to=hwthread --map-by=hwthread; do expect_cpus "0 1" -n 2 "$option"; done
  for option in --bind-to --map-by; do expect_cpus 0-7 -n 1 "$option" numa; done
  for option in --gpus-per-rank -gpus-per-proc; do
    CUDA_VISIBLE_DEVICES=0,1,2,3 plan -n 2 "$option" 2
    expect_line '^rank 1 .*GPUs 2,3$'
  done
  for option in --report-bindings --display-map -print-rank-map; do
    expect_success mpirun -n 1 "$option" true
    expect_output "rank 0 on head"
  done
}

test_launchers() {
  local option
  for option in --launcher -bootstrap; do
    expect_success mpirun "$option" ssh -H h1 hostname
    expect_line '^h1$'
    expect_success mpirun "$option" local -H h1 hostname
    expect_line '^head$'
  done
  printf '#!/bin/sh\ntouch %s/used\nexec %s "$@"\n' "$scratch" "$PLAIT_SSH" >shell
  chmod +x shell
  for option in -launcher-exec -bootstrap-exec; do
    expect_success mpirun "$option" "$scratch/shell" -H h1 true
    expect_success rm used
  done
}

test_environment() {
  local option
  expect_variable A=1 -x A=1
  A=2 expect_variable A=2 -x A
  for option in -genv -env; do expect_variable A=3 "$option" A 3; done
  for option in --mca --gmca --omca --prtemca; do expect_variable PLAIT_TRANSPORTS=tcp "$option" btl tcp,self; done
  expect_variable PLAIT_TCP_INTERFACES=lo -iface lo
  expect_variable PLAIT_PROFILE=1 --profile
  for option in -v --verbose; do expect_variable PLAIT_VERBOSE=1 "$option"; done
  for option in --wdir -wd -gwdir; do
    expect_success mpirun -n 1 "$option" /usr pwd
    expect_line '^/usr$'
  done
  expect_status 1 mpirun -n 1 --abi none printenv LD_PRELOAD
  [[ -z $TEST_SANITIZE ]] || return 0 # printenv cannot preload an instrumented library
  expect_variable 'LD_PRELOAD=.*/libmpi_abi\.so\.1.*' --abi standard
  expect_variable 'LD_PRELOAD=.*/libmpi\.so\.12.*' --abi mpich
  expect_variable 'LD_PRELOAD=.*/libmpi\.so\.40.*' --abi openmpi
}

test_input_and_output() {
  local option
  expect_success mpirun -n 1 --tag-output echo word
  expect_equal "$output" "[1,0]<stdout>:word"
  for option in -l -prepend-rank; do
    expect_success mpirun -n 1 "$option" echo word
    expect_equal "$output" "[0] word"
  done
  expect_success mpirun -n 1 --output-filename copies echo word
  expect_equal "$(<copies/1/rank.0/stdout)" word
  for option in --stdin -s; do
    expect_success mpirun -n 2 -l --bind-to none "$option" 1 cat <<<word
    expect_line '^\[1\] word$'
  done
  for option in -h --help; do
    expect_success mpirun "$option"
    expect_output --hostfile
  done
  for option in -V --version; do
    expect_success mpirun "$option"
    expect_output Plait
  done
}

test_timeouts() {
  local way
  for way in 'mpirun --timeout 0.1' 'MPIEXEC_TIMEOUT=0.1 mpirun' 'I_MPI_JOB_TIMEOUT=0.1 mpirun'; do
    expect_success bash -c "$way -n 1 sleep infinity; echo status \$?"
    expect_line '^status 124$'
  done
}

test_variables_that_stand_for_options() {
  OMPI_MCA_hwloc_base_binding_policy=socket expect_cpus 0-3 -n 1
  I_MPI_PIN=0 expect_cpus "not bound" -n 1
  OMP_NUM_THREADS=2 expect_cpus "0-3 4-7" -n 2
  OMPI_MCA_rmaps_base_mapping_policy=node expect_hosts "a b a b" -f hosts
  I_MPI_PERHOST=1 expect_hosts "a b" -f hosts
  OMPI_MCA_orte_default_hostfile=hosts expect_hosts "a a b b"
  I_MPI_HYDRA_HOST_FILE=hosts expect_hosts "a a b b"
  OMPI_MCA_hwloc_base_report_bindings=1 expect_success mpirun -n 1 true
  expect_output "rank 0 on head"
}

# The release had no use for these. A later one may, but must not refuse them.
test_options_without_effect() {
  local option
  for option in --oversubscribe --allow-run-as-root --byslot -genvall -envall -q --quiet -genvlist=A -envlist=A \
    -genvnone -envnone --display-allocation --enable-recovery --timestamp-output -print-all-exitcodes \
    -disable-auto-cleanup -enable-x -disable-x -ordered-output --merge-stderr-to-stdout -check_mpi -trace \
    --prefix=/usr --rank-by=slot -binding=none -membind=none -rmk=user -demux=poll -topolib=hwloc -localhost=head \
    --display=map --output=tag --tune=hosts -prepend-pattern=%r --pmixmca=gds=hash; do
    expect_hosts "a a" -H a:2 "$option"
  done
}

run_tests "$@"
