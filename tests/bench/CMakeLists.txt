plait_unit_test(bench_test USES plait_bench_common plait_comparison)

foreach(preloaded damage_data refuse_files refuse_windows)
  add_library(${preloaded} MODULE ${preloaded}.c)
  target_link_libraries(${preloaded} PRIVATE mpi_abi)
  set_target_properties(${preloaded} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

plait_script_test(bench_measure measure_test.sh $<TARGET_FILE:damage_data> $<TARGET_FILE:refuse_windows>)
plait_script_test(bench_files files_test.sh $<TARGET_FILE:damage_data> $<TARGET_FILE:refuse_files>)
plait_script_test(bench_check check_test.sh)
plait_script_test(bench_compare compare_test.sh $<TARGET_FILE:refuse_windows>)
add_test(NAME bench_inner COMMAND inner_benchmarks --benchmark_min_time=0.001)
set_tests_properties(bench_inner PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR OCCURRED")
