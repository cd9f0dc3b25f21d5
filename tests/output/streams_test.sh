#!/bin/bash
# Tags, files, progress bars, and input for several ranks. The formats are those of the launchers that own the options.
# shellcheck disable=SC2016 # the ranks expand the variables in single quotes

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
# shellcheck source=tests/launch/jobs.sh
source "$(dirname "$0")/../launch/jobs.sh"
make_hosts 2
cd "$scratch"
export LC_ALL=C

readonly speak=(sh -c 'echo out$PMI_RANK; echo err$PMI_RANK >&2')
readonly ctime='[A-Z][a-z]{2} [A-Z][a-z]{2} [ 1-3][0-9] [0-9:]{8} [0-9]{4}'
readonly job_name='prterun-head-[0-9]+@1'

enter_new_folder() { cd "$(mktemp -d)"; }

# expect_start PATTERN OPTION...: what stands before rank 1's line of standard output.
expect_start() {
  expect_success mpirun --host head,h1 "${@:2}" "${speak[@]}"
  expect_line "^$1out1\$"
}

# expect_files 'PATH:LINE|...' OPTION...: all that two ranks leave in files.
expect_files() {
  enter_new_folder
  expect_success mpirun --host head,h1 "${@:2}" "${speak[@]}"
  expect_equal "$(grep -r '' | sed -E "s/$job_name/JOB/" | sort | paste -sd'|')" "$1"
}

test_each_launchers_tags() {
  expect_start '\[1,1\]<stdout>: ' --output tag
  expect_line '^\[1,1\]<stderr>: err1$'
  expect_start '\[1,1\]\[h1:[1-9][0-9]*\]<stdout>: ' --output TAG-D
  expect_start "\[$job_name,1\]<stdout>: " --output tag-fullname
  expect_start '\[1\]<stdout>: ' --output rank
  expect_start '' --output tag=false
  expect_start 'h1 1: ' --label
  expect_start '\{1 0 1 h1 [0-9]+ %\}' -prepend-pattern '{%r %g %p %h %t %%}'
  expect_start '\[1,1\]<stdout>:' --mca orte_tag_output 1
  MPIEXEC_PREFIX_DEFAULT=1 expect_start '1>'
  expect_line '^1\(err\)>err1$'
  MPIEXEC_PREFIX_DEFAULT=1 MPIEXEC_PREFIX_STDOUT=%w.%d: expect_start '0\.1:'
  MPIEXEC_PREFIX_DEFAULT=1 OMPI_MCA_orte_tag_output=1 expect_start '\[1\] ' -l
}

test_each_launchers_timestamps() {
  expect_start "$ctime<stdout>:" --timestamp-output
  expect_start "$ctime\[1,1\]<stdout>:" --mca orte_timestamp_output true --tag-output
  expect_start "\[$ctime\]<stdout>: " --output timestamp
  expect_start "\[$ctime\]\[1,1\]<stdout>: " --output tag,timestamp
  expect_start '[0-9-]{10} [0-9:]{8} : ' -prepend-timestamp
}

test_what_is_not_understood_gets_a_note() {
  expect_start '\[1,1\]<stdout>: ' --output xml,tag
  expect_output "'xml' in --output has no meaning"
  expect_start '1%x' -prepend-pattern %r%x
  expect_output "'%x' in -prepend-pattern stands for nothing"
  expect_start '' --mca orte_tag_output maybe
  expect_output "orte_tag_output is ignored"
}

test_open_mpi_4s_files() {
  expect_files 'o/1/rank.0/stderr:err0|o/1/rank.0/stdout:out0|o/1/rank.1/stderr:err1|o/1/rank.1/stdout:out1' \
    --output-filename o:nocopy
  expect_equal "$output" ""
  expect_files '1:{2}/rank.0/stdout:err0|1:{2}/rank.0/stdout:out0|1:{2}/rank.1/stdout:err1|1:{2}/rank.1/stdout:out1' \
    --output-filename '1:{2}:NOJOBID' --merge-stderr-to-stdout
  expect_sorted 'err0|err1|out0|out1'
}

test_open_mpi_5s_files() {
  local option
  for option in --output=dir=d --output-directory=d; do
    expect_files 'd/JOB/rank.0/stderr:err0|d/JOB/rank.0/stdout:out0|d/JOB/rank.1/stderr:err1|d/JOB/rank.1/stdout:out1' \
      "$option"
    expect_sorted 'err0|err1|out0|out1'
  done
  expect_files 'd/F.JOB.0.err:err0|d/F.JOB.0.out:out0|d/F.JOB.1.err:err1|d/F.JOB.1.out:out1' --output file=d/F:nocopy
  expect_equal "$output" ""
  expect_files 'h1-1.out:err1|h1-1.out:out1|head-0.out:err0|head-0.out:out0' --output merge,file=%h-%R:pattern
}

test_hydras_files() {
  expect_files 'o.0:[0] out0|o.1:[1] out1' -l -outfile-pattern o.%r
  expect_sorted '[0] err0|[1] err1'
  expect_files 'all:err0|all:err1|all:out0|all:out1' -outfile all -errfile ./all
  expect_equal "$output" ""
  expect_status 1 mpirun -n 2 -outfile /dev/full echo lost
  expect_output "cannot write /dev/full: No space left on device"
}

test_lines_stay_whole_in_a_shared_file() {
  expect_success mpirun -n 3 -outfile shared bash -c 'for _ in {1..50}; do printf "$PMI_RANK%.0s" {1..3000}; echo x; done
    printf last'
  output=$(<shared)
  expect_lines 150 '^(0{3000}|1{3000}|2{3000})x$'
  expect_lines 3 '^last$'
}

test_standard_error_is_merged() {
  expect_equal "$(mpirun -n 1 --merge-stderr-to-stdout "${speak[@]}" 2>/dev/null | sort | xargs)" "err0 out0"
}

job_has_shown() { [[ $(<"$scratch/job") == "$1" ]]; }

# expect_steps OPTIONS [RANK STREAM TEXT SHOWN]...: each text is printed only once all that is SHOWN has come.
expect_steps() {
  enter_new_folder
  mkfifo to0 to1
  exec 3<>to0 4<>to1
  # shellcheck disable=SC2086 # several options
  start_job mpirun -n 2 $1 bash -c 'while read -r stream text <to$PMI_RANK && [[ $text ]]; do printf "$text" >&$stream; done'
  while (($# > 1)); do
    echo "$3 $4" >"to$2"
    wait_until 30 job_has_shown "$(printf %b "$5")"
    set -- "$1" "${@:6}"
  done
  echo >to0 && echo >to1
  await_job 0
}

test_progress_bars_show_as_they_are_drawn() {
  expect_steps "" 0 1 '1\r' '1\r' 0 1 '2\r' '1\r2\r'
  expect_steps "" 1 2 '\r[' '\r[' 1 2 '#' '\r[#'
  expect_steps "--output :raw" 1 1 dots dots 1 1 . dots.
}

test_a_progress_bar_mixes_with_no_other_line() {
  expect_steps -l 1 2 '\r1' '[1] \r1' 0 1 'a\n' '[1] \r1\n[0] a' 1 2 '2' '[1] \r1\n[0] a\n[1] 2'
  expect_steps "" 1 1 '1\r' '1\r' 0 1 'a\n' '1\r\na' 1 1 '\nb\n' '1\r\na\nb'
}

test_several_ranks_read_the_input() {
  head -c 3M /dev/urandom >bytes
  local sum
  sum=$(cksum <bytes)
  expect_success mpirun --host head:2,h1:2,h2 -s all cksum <bytes
  expect_lines 5 "^$sum\$"
  expect_success mpirun --host head:2,h1:2,h2 -l -s 1,3-4 cat <<<word
  expect_sorted '[1] word|[3] word|[4] word'
  expect_success mpirun -n 2 -l --stdin all --stdin 1 cat <<<word
  expect_equal "$output" '[1] word'
  expect_success mpirun -n 1 -s all mpirun -n 2 cat <<<word
  expect_equal "$output" word
}

test_a_rank_that_does_not_read_holds_up_no_other() {
  enter_new_folder
  head -c 3M /dev/zero >bytes
  expect_success mpirun --host head:2,h1,h2 -s all sh -c 'case $PMI_RANK in
    0) wc -c && touch done ;; 3) ;; *) until [ -e done ]; do sleep 0.05; done ;; esac' <bytes
  expect_equal "$output" 3145728
  expect_success bash -c 'yes | mpirun --host head,h1 -s all head -n 1'
  expect_sorted 'y|y'
}

test_a_bad_list_of_readers_is_refused() {
  local list
  for list in 2-1 1- -1 ",," some; do
    expect_status 1 mpirun -n 2 -s "$list" true
    expect_output "-s is '$list', but must be a rank, a list"
  done
  expect_status 1 mpirun -n 2 -s 0-2 true
  expect_output "the last rank is 1"
}

run_tests "$@"
