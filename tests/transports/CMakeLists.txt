# The one suite that every transport passes: `transport_conformance NAME [PLUG-IN FILE]`.

add_library(plait_test_job STATIC test_job.cpp)
target_link_libraries(plait_test_job PUBLIC plait_base GTest::gtest)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(transport_conformance conformance.cpp ${sources})
target_link_libraries(transport_conformance PRIVATE plait_test_job ${CMAKE_DL_LIBS})
add_dependencies(unit-programs transport_conformance)

# plait_conformance_test(TRANSPORT LACKS suite...): the suites left out are those of features it does not offer.
function(plait_conformance_test transport)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "LACKS")
  list(JOIN test_LACKS ".*:" left_out)
  string(TOUPPER ${transport} capitals)
  target_link_libraries(transport_conformance PRIVATE plait_${transport})
  target_compile_definitions(transport_conformance PRIVATE PLAIT_TEST_${capitals})
  add_test(NAME conformance_${transport}
           COMMAND transport_conformance ${transport} --gtest_brief=1 --gtest_filter=-${left_out}.*)
  set_tests_properties(conformance_${transport} PROPERTIES LABELS unit TIMEOUT 300)
endfunction()

plait_conformance_test(shm LACKS Chunks Failure Absence)
plait_conformance_test(tcp LACKS SharedRegions DirectCopies)

add_subdirectory(scarcity)

plait_mpi_program(gated_gather gated_gather.cpp)
plait_script_test(transports_backlog backlog_test.sh)
