plait_unit_test(deaths_test USES plait_collective_trials plait_sim_program plait_io)
target_sources(deaths_test PRIVATE ../io_model/sim_disk.cpp)

plait_mpi_program(survivor survivor.c)
target_link_libraries(survivor PRIVATE pthread)
plait_script_test(deaths jobs_test.sh)
