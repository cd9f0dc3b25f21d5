plait_unit_test(fabric_tests USES plait_fabric plait_test_job)

plait_mpi_program(fabric_traffic fabric_traffic.cpp)
add_library(stuck_driver MODULE stuck_driver.c)
set_target_properties(stuck_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
plait_script_test(fabric_third_party third_party_test.sh)

# fabric_plugin_test(PLUG-IN NAME script [argument...]): shows as skipped if the plug-in was not built.
function(fabric_plugin_test plugin name)
  if(TARGET plait_${plugin})
    plait_script_test(${name} ${ARGN})
  else()
    plait_skipped_test(${name} "the ${plugin} plug-in was not built, since its library's headers were not found")
  endif()
endfunction()

# fabric_plugin_tests(PLUG-IN RDMA_TRANSPORT)
function(fabric_plugin_tests plugin rdma_transport)
  fabric_plugin_test(${plugin} conformance_${plugin} conformance_test.sh ${plugin} --gtest_brief=1)
  fabric_plugin_test(${plugin} fabric_jobs_${plugin} jobs_test.sh ${plugin})
  # Under emulation a sanitizer's build is too slow.
  if(NOT PLAIT_SANITIZE)
    fabric_plugin_test(${plugin} fabric_guest_${rdma_transport} verbs_test.sh ${rdma_transport})
    set_tests_properties(fabric_guest_${rdma_transport} PROPERTIES PROCESSORS 2)
  endif()
endfunction()

fabric_plugin_tests(ofi verbs)
fabric_plugin_tests(ucx ucx)
fabric_plugin_test(ofi fabric_ofi_choices ofi_choices_test.sh)
