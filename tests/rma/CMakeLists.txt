plait_unit_test(rma_test USES plait_rma plait_sim)
target_sources(rma_test PRIVATE random_program.cpp sim_program.cpp)
