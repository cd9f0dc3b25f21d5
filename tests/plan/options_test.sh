#!/bin/bash
# Options whose effect only a real mpirun shows, and the page that is generated from their table.

# shellcheck source=tests/harness/hosts.sh
source "$(dirname "$0")/../harness/hosts.sh"
make_hosts 1
cd "$scratch"

sorted_output() { sort <<<"$output" | paste -sd'|'; }

test_the_page_for_migrating_is_current() {
  expect_success "$TEST_BUILD_DIR/launcher/tools/manual/write_manual" "$TEST_SOURCE_DIR/launcher/tools/manual/migrating.md.in" page
  diff "$TEST_SOURCE_DIR/docs/migrating.md" page ||
    fail "docs/migrating.md is stale; renew it with: cmake --build $TEST_BUILD_DIR --target migrating-page"
}

test_the_other_launchers_names_start_a_job() {
  local name
  for name in mpiexec mpiexec.hydra orterun prterun; do
    expect_success "$TEST_BUILD_DIR/bin/$name" -n 2 printenv OMPI_COMM_WORLD_SIZE
    expect_equal "$(sorted_output)" "2|2"
  done
  expect_success mpirun_rsh -np 2 localhost localhost V=1 printenv V
  expect_equal "$(sorted_output)" "1|1"
}

test_each_program_gets_its_own_variables_and_folders() {
  mkdir tools
  # shellcheck disable=SC2016
  printf '#!/bin/sh\necho "$PMI_RANK $V ${W-unset} $OMPI_UNIVERSE_SIZE $1"\n' >tools/show
  chmod +x tools/show
  printf '%s\r\n' '-gpath tools -usize 5' '-n 1 -x V=1 show "a b"' '-n 1 -x V=2 -envexcl W show c' >programs
  W=w expect_success mpirun --app programs
  expect_equal "$(sorted_output)" "0 1 w 5 a b|1 2 unset 5 c"
}

test_mpirun_reports_its_process_id() {
  mpirun --report-pid pid -n 1 true &
  local pid=$!
  wait $pid
  expect_equal "$(<pid)" $pid
}

test_a_session_folder_is_removed_unless_it_holds_files() {
  mkdir temporary
  export TMPDIR=$scratch/temporary
  cp /bin/pwd here
  expect_success mpirun -n 1 --set-cwd-to-session-dir ./here
  expect_line "/temporary/plait-session-......$"
  expect_equal "$(ls temporary)" ""
  expect_success mpirun -n 1 --set-cwd-to-session-dir touch result
  expect_output "the ranks have left files in $TMPDIR/plait-session-"
  expect_success ls temporary/*/result
}

test_a_plain_dry_run_shows_only_ranks() {
  expect_success mpirun --dry-run -n 1 --bind-to none true
  expect_equal "$output" "rank 0 on $(hostname): not bound"
}

test_a_dry_run_shows_programs_and_settings() {
  KEY=secret expect_success mpirun --dry-run --timeout 9 -genv I_MPI_DEBUG 5 -n 2 -x KEY -x V=1 one 'a b' : \
    -n 1 -x V=2 --wdir /usr --path /opt -envexcl HOME two
  expect_output "program of ranks 0-1: one 'a b'
  variable: I_MPI_DEBUG=5
  variable: KEY, as here
  variable: V=1
program of rank 2: two
  directory: /usr
  searched first: /opt
  variable: I_MPI_DEBUG=5
  variable: KEY, as here
  variable: V=2
  without: HOME
setting: PLAIT_VERBOSE=1
timeout: 9 s"
}

test_a_dry_run_shows_how_daemons_start_and_where_output_goes() {
  expect_success mpirun --dry-run -launcher-exec 'shell -p 22' -H h1 --output-filename copies true
  expect_line "^start of h1: shell -p 22 .*h1 .*mpirun --daemon'? \.\.\.$"
  expect_line '^standard output: .*copies'
  [[ ! -e copies ]] || fail "the dry run made a folder"
}

run_tests "$@"
