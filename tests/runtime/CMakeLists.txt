add_executable(without without.c)
plait_mpi_program(runtime_probe probe.cpp)
plait_script_test(runtime runtime_test.sh)
plait_script_test(threads threads_test.sh)

plait_mpi_program(fault_scenes fault_scenes.cpp)
plait_script_test(faults faults_test.sh)

plait_mpi_program(fault_sweep fault_sweep.cpp injected_faults.cpp)
target_link_libraries(fault_sweep PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(fault_sweep PRIVATE -O2) # it checks megabytes in each of several hundred jobs
set_target_properties(fault_sweep PROPERTIES ENABLE_EXPORTS ON)
foreach(kind descriptor mapping thread allocation memory)
  plait_script_test(sweep_${kind} sweep_test.sh ${kind})
  set_tests_properties(sweep_${kind} PROPERTIES LABELS sweep)
endforeach()
