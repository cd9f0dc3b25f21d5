plait_unit_test(io_test USES plait_io plait_sim_program)
target_sources(io_test PRIVATE file_program.cpp sim_disk.cpp)
