# Tests that run real jobs. See checks.sh for assertions, and hosts.sh for several hosts on one machine.

# plait_mpi_program(NAME source...): an MPI program in the tests' bin folder.
function(plait_mpi_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE mpi_abi)
endfunction()

# plait_script_test(NAME script [argument...]): runs a bash script with the build's bin folder first on PATH
# and the tests' bin folder next. TEST_BUILD_DIR and TEST_SOURCE_DIR name the two trees, and TEST_SANITIZE the
# sanitizers in use. Status 77 is a skip, which checks.sh turns into a failure when CI=true.
function(plait_script_test name script)
  cmake_path(ABSOLUTE_PATH script)
  add_test(NAME ${name} COMMAND bash ${script} ${ARGN})
  set(environment
      PATH=path_list_prepend:${PROJECT_BINARY_DIR}/tests/bin
      PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin
      TEST_BUILD_DIR=set:${PROJECT_BINARY_DIR}
      TEST_SOURCE_DIR=set:${PROJECT_SOURCE_DIR}
      TEST_SANITIZE=set:${PLAIT_SANITIZE})
  set_tests_properties(${name} PROPERTIES LABELS job TIMEOUT 900 SKIP_RETURN_CODE 77
                                          ENVIRONMENT_MODIFICATION "${environment}")
endfunction()
