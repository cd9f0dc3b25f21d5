find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# Test code is large and not timed, so it is compiled for the speed of the build.
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-O0>")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
include_directories(${PROJECT_SOURCE_DIR})

# Builds what the tests with the label `unit` run.
add_custom_target(unit-programs)

# What every unit test includes is parsed once. A compiler cache could not keep what is built with that.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT CMAKE_CXX_COMPILER_LAUNCHER AND NOT CMAKE_CROSSCOMPILING)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_executable(unit_test_headers ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  target_link_libraries(unit_test_headers PRIVATE GTest::gmock GTest::gtest_main rapidcheck)
  target_precompile_headers(unit_test_headers PRIVATE <gmock/gmock.h> <algorithm> <deque> <filesystem> <fstream>
                            <functional> <list> <mutex> <numeric> <random> <span> <thread> <unordered_map>)
endif()

# plait_unit_test(NAME USES target...): one GoogleTest program from the current folder's *_test.cpp files.
# A skipped test fails the program, and RapidCheck runs from a fixed seed.
function(plait_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "USES")
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${test_USES} GTest::gmock GTest::gtest_main rapidcheck)
  if(TARGET unit_test_headers)
    target_precompile_headers(${name} REUSE_FROM unit_test_headers)
    target_compile_options(${name} PRIVATE -Wno-error=invalid-pch) # a test with flags of its own does without
  endif()
  add_dependencies(unit-programs ${name})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 900 ENVIRONMENT "RC_PARAMS=seed=1"
                                          FAIL_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
endfunction()

include(harness/Jobs.cmake)

# plait_skipped_test(NAME REASON): stands for a test that this build cannot run. It shows as skipped, with the
# reason, and fails when CI=true.
function(plait_skipped_test name reason)
  string(REPLACE ";" "$<SEMICOLON>" reason "${reason}")
  plait_script_test(${name} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/harness/skipped.sh "${reason}")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
