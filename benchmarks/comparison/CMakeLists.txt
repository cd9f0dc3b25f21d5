# benchmarks/compare builds these when it needs them.
if(NOT BUILD_TESTING)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_compile_options(-O0)

add_library(plait_comparison STATIC comparison.cpp speedup.cpp markdown.cpp picture.cpp series.cpp table.cpp)
target_link_libraries(plait_comparison PUBLIC plait_bench_common)

add_executable(comparison_summary summary.cpp)
target_link_libraries(comparison_summary PRIVATE plait_comparison)

add_executable(line_trip line_trip.cpp)
target_link_libraries(line_trip PRIVATE plait_base)
target_compile_options(line_trip PRIVATE -O2)
