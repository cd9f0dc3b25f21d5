#!/bin/bash
# compare_test.sh WINDOWLESS_LIBRARY [test...]: benchmarks/compare, briefly, on this build.
# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/../harness/checks.sh"
windowless_library=$1

# A build tree of links keeps the results apart from any that were measured in earnest.
build=$(mktemp -d)
trap 'rm -r "$build"' EXIT
ln -s "$TEST_BUILD_DIR"/{bin,lib,src,CMakeCache.txt} "$build"
cp -rs "$TEST_BUILD_DIR/benchmarks" "$build"
compare=("$TEST_SOURCE_DIR/benchmarks/compare" --build "$build" --no-build)
unset COMPARE_PREFIXES

# trips NANOSECONDS...: a stand-in for line_trip gives these in turn, and then the last for ever.
trips() {
  local stand_in=$build/benchmarks/comparison/line_trip
  printf '%s\n' "$@" >"$build/trips"
  rm "$stand_in"
  printf '#!/bin/sh\nhead -n 1 %s; sed -i "1{\\$!d}" %s\n' "$build/trips"{,} >"$stand_in"
  chmod +x "$stand_in"
}

measure() {
  command_limit=600 capture "${compare[@]}" "$@"
  ((status != skip_status)) || skip "$output"
  ((status == 0)) || fail "$output"
}

test_a_cache_line_is_timed() {
  expect_success "$TEST_BUILD_DIR/benchmarks/comparison/line_trip"
  expect_line '^[0-9]+$'
}

test_plait_beside_a_peer() {
  require_commands mpicc.mpich
  export ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=report_bugs=0 # the peer is not under test
  trips 300
  measure --layouts host --rows latency:8 --peers mpich --rounds 2
  expect_line '^\| Layout +\| Case +\| Cores \| Rounds \| +Plait \| MPICH [.0-9]+ \| +Ratio \| +Mean \| Target \| +Result \|$'
  expect_line '^\| one host, 2 ranks \| latency, 8 B, µs \| far +\| +2( \| +[.0-9]+){2}( \| +[.0-9]+×){3} \| +(met|\*\*missed\*\*) \|$'
  expect_success grep -F MPICH "$build/compare/comparison.svg"
}

test_the_distance_is_taken_around_each_job() {
  trips 40 41 300 301 302
  measure --rows host/latency:8 --peers none --rounds 4
  expect_equal "$(grep latency "$build/compare/samples/host.csv" | cut -d, -f3,4 | xargs)" "40,41 41,300 300,301 301,302"
  expect_line '\| near +\| +\(1\) \|'
  expect_line '\| far +\| +2 \|'
}

test_plait_beside_a_baseline() {
  local baseline=$build/baseline
  mkdir -p "$baseline"/{bin,lib}
  cp "$build/bin/mpirun" "$baseline/bin"
  cp "$build/lib/libmpi_abi.so.1" "$baseline/lib"
  trips 300
  LD_DEBUG=libs LD_DEBUG_OUTPUT=$build/loaded measure --rows tcp/latency,tcp/rate --peers none --baseline "$baseline" --rounds 2
  # Both ranks of both rounds ran on the baseline's library, and no others did.
  expect_equal "$(grep -lF "calling init: $baseline/lib/libmpi_abi" "$build"/loaded.* | wc -l)" 4
  expect_equal "$(grep latency "$build/compare/samples/tcp.csv" | cut -d, -f2 | xargs)" "Plait Baseline Baseline Plait"
  measure --rows tcp/rate:8 --peers none --baseline "$baseline" --rounds 1 --add
  expect_line 'latency, 8 B, µs +\| far +\| +2( \| +[.0-9]+){2} \| +[.0-9]+× \|'
  expect_line 'message rate, 8 B, M/s +\| far +\| +3 \|.* (ok|\*\*slower\*\*) \|$'
  rm "$build/compare/samples/tcp.csv"
}

test_a_baseline_without_windows_loses_only_its_one_sided_rows() {
  local baseline=$build/windowless
  mkdir -p "$baseline/bin"
  ln -s "$build/lib" "$baseline"
  cat >"$baseline/bin/mpirun" <<END
#!/bin/bash
exec "$build/bin/mpirun" "\${@:1:2}" env LD_PRELOAD="$windowless_library" ASAN_OPTIONS=verify_asan_link_order=0 "\${@:3}"
END
  chmod +x "$baseline/bin/mpirun"
  trips 300
  measure --rows host/latency:8,host-rma/put --peers none --baseline "$baseline" --rounds 1
  expect_line 'latency, 8 B, µs +\| far +\| +1( \| +[.0-9]+){2} \|'
  expect_line 'one-sided \| put, 8 B, µs +\| far +\| +1 \| +[.0-9]+ \| +\|'
}

test_two_hosts_share_the_folder_of_a_file() {
  trips 300
  measure --rows tcp-io/file_write_all:1M --peers none --rounds 1
  expect_line 'TCP, files \| collective write, blocks of 1 MiB, MB/s +\| far +\| +1 \| +[.0-9]+ \|'
  expect_equal "$(find "$build/compare" -name 'files.*')" ""
  rm "$build/compare/samples/tcp-io.csv"
}

test_layouts_add_up_to_one_report() {
  trips 300
  measure --layouts launch --peers none --rounds 1
  measure --layouts 4g+1g --peers none --rounds 1
  measure --report
  expect_line 'init and finalize, ms +\| far +\| +1 \| +[.0-9]+ \|'
  expect_line 'rails of 4 and 1 Gbit/s \| bandwidth, 4 MiB, MB/s +\| far +\| +1 \| +[.0-9]+ \|'
}

test_mistakes_are_explained() {
  expect_status 2 "${compare[@]}" --layouts moon
  expect_output "there is no layout 'moon'"
  expect_status 2 "${compare[@]}" --layouts tcp --rows bcast
  expect_output "no chosen layout has a row 'bcast'"
  expect_status 2 "${compare[@]}" --peers lam
  expect_output "no peer 'lam' was found"
  expect_status 2 "${compare[@]}" --prefix "$build"
  expect_output "holds no Open MPI, MPICH or Intel MPI"
  expect_status 2 "${compare[@]}" --baseline "$build/src"
  expect_output "holds no build of Plait"
  expect_status 2 "${compare[@]}" --rounds 0
  expect_output "--rounds takes a number"
  expect_status 2 "${compare[@]}" --build "$build/empty" --peers none
  expect_output "plait-bench is not built; leave out --no-build"
}

run_tests "${@:2}"
