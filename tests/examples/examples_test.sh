#!/bin/bash
# The examples, run as their comments say, on test hosts.
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
examples=$TEST_BUILD_DIR/examples

# Worked out apart from the example, from the definition of std::minstd_rand.
readonly dot_product=2979552

test_hello_across_hosts() {
  make_hosts 2
  expect_success mpirun --host h1:2,h2 -n 3 "$examples/hello"
  expect_equal "$(sort <<<"$output" | xargs)" \
    "Hello from rank 0 of 3 on h1 Hello from rank 1 of 3 on h1 Hello from rank 2 of 3 on h2"
}

test_hello_without_mpirun() {
  expect_success "$examples/hello"
  expect_equal "$output" "Hello from rank 0 of 1 on head"
}

test_exchange_crosses_the_wire_both_ways() {
  make_hosts 2
  expect_success mpirun --host h1,h2 -n 2 "$examples/exchange" 20
  expect_line '^Swapped 1048576 numbers .* 0 wrong$'
  local host
  for host in h1 h2; do (($(bytes_sent $host 1) >= 16 << 20)) || fail "$host sent too little"; done
}

test_exchange_of_one_number() {
  expect_success mpirun -n 2 "$examples/exchange" 0
  expect_line '^Swapped 1 numbers .* 0 wrong$'
}

test_exchange_explains_its_use() {
  expect_status 2 mpirun -n 2 "$examples/exchange" 31
  expect_output "with k from 0 to 30"
  expect_status 2 mpirun -n 3 "$examples/exchange"
  expect_output "mpirun -n 2"
}

test_dot_product_from_a_pbs_node_file() {
  make_hosts 4
  export PBS_NODEFILE=$scratch/nodes
  local host
  for host in "${hosts[@]}"; do seq 24 | sed "s/.*/$host/"; done >"$PBS_NODEFILE"
  command_limit=600 expect_success on h1 mpirun -hostfile "$PBS_NODEFILE" -np 96 "$examples/dot_product"
  expect_line "on 96 ranks .*: $dot_product, which is right$"
}

test_dot_product_with_uneven_shares() {
  expect_success mpirun -n 5 "$examples/dot_product"
  expect_line "on 5 ranks .*: $dot_product, which is right$"
}

test_task_counter_across_hosts() {
  make_hosts 2
  expect_success mpirun --host h1:2,h2 -n 3 "$examples/task_counter"
  expect_line "^3 ranks did 100 tasks and found 78498 primes below 1000000, which is right$"
}

test_task_counter_without_mpirun() {
  expect_success "$examples/task_counter"
  expect_line "^1 ranks did 100 tasks .* which is right$"
}

test_checkpoint_restarts_on_other_ranks() {
  make_hosts 2
  expect_success mpirun --host h1:3,h2 -n 4 "$examples/checkpoint" "$scratch/moved" 30
  expect_equal "$output" "4 ranks went from step 0 to step 30, and the result is right"
  expect_success mpirun --host h1,h2:2 -n 3 "$examples/checkpoint" "$scratch/moved" 45
  expect_equal "$output" "3 ranks went from step 30 to step 75, and the result is right"
  expect_success "$examples/checkpoint" "$scratch/straight" 75
  expect_success cmp "$scratch/moved" "$scratch/straight"
}

test_checkpoint_notices_damage() {
  expect_success "$examples/checkpoint" "$scratch/damaged" 5
  printf 'damaged!' | dd of="$scratch/damaged" bs=8 seek=500 conv=notrunc status=none
  expect_status 1 mpirun -n 2 "$examples/checkpoint" "$scratch/damaged" 5
  expect_output "the result is wrong"
  truncate --size 5000 "$scratch/damaged"
  expect_failure mpirun -n 2 "$examples/checkpoint" "$scratch/damaged" 5
  expect_output "The checkpoint is too short"
}

test_checkpoint_outlives_a_full_disk() {
  local disk=$scratch/small-disk
  mkdir "$disk"
  mount -t tmpfs -o size=128k small "$disk" # room for one checkpoint
  expect_success mpirun -n 2 "$examples/checkpoint" "$disk/heat" 10
  cp "$disk/heat" "$scratch/before"
  expect_failure mpirun -n 2 "$examples/checkpoint" "$disk/heat" 10
  expect_line "^Cannot write the plate: .*No space left"
  expect_success cmp "$disk/heat" "$scratch/before"
}

test_checkpoint_explains_its_use() {
  expect_status 2 "$examples/checkpoint"
  expect_output "checkpoint FILE STEPS"
}

# expect_the_undisturbed_answer MPIRUN_OPTIONS DEATH...: a wrong checkpoint would change its last digits.
expect_the_undisturbed_answer() {
  local answer options
  read -ra options <<<"$1"
  expect_success mpirun "${options[@]}" "$examples/resilient_solver"
  expect_line '^After [0-9]+ steps on . ranks, the heat is right to 0\.00[0-9]+ degrees$'
  answer=$output
  expect_success mpirun --with-ft ulfm "${options[@]}" "$examples/resilient_solver" "${@:2}"
  expect_output "$answer"
  expect_lines $(($# - 1)) '^A new rank'
}

test_the_solver_loses_a_rank_twice() {
  expect_the_undisturbed_answer "-n 4" 2@130 0@270
  expect_line '^A new rank 2 goes on from step 100$'
  expect_line '^A new rank 0 goes on from step 250$'
}

# First a replacement dies, and then the rank whose checkpoint only a replacement holds.
test_the_solver_loses_its_replacements_across_hosts() {
  make_hosts 2
  expect_the_undisturbed_answer "--host h1:2,h2" 2@60 2@50 1@50
}

test_the_solver_needs_the_flag() {
  expect_status 137 mpirun -n 2 "$examples/resilient_solver" 1@10
  expect_no_output "After"
}

run_tests "$@"
