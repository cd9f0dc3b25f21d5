# Each NAME_fuzzer.cpp defines LLVMFuzzerTestOneInput, names its libraries in a line "// Links: target...",
# and has its starting inputs in seeds/NAME/. Ordinary builds run a fixed series of mutations as a test. The
# preset `fuzz` links libFuzzer instead:
#   build/fuzz/tests/bin/NAME_fuzzer -max_total_time=60 $(mktemp -d) tests/fuzz/seeds/NAME
option(PLAIT_FUZZ "Link the fuzzers with libFuzzer; needs Clang and PLAIT_SANITIZE=fuzzer-no-link,..." OFF)

add_library(fuzz_replay OBJECT replay.cpp)

file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${fuzzers})
  cmake_path(GET source STEM name)
  string(REGEX REPLACE "_fuzzer$" "" subject ${name})
  file(STRINGS ${source} links REGEX "^// Links: ")
  string(REGEX MATCHALL "plait_[a-z_]+" libraries "${links}")

  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${libraries})
  if(PLAIT_FUZZ)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(${name} PRIVATE fuzz_replay)
    add_dependencies(unit-programs ${name})
    add_test(NAME ${name} COMMAND ${name} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${subject})
    set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 900)
  endif()
endforeach()
