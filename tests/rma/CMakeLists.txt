add_library(plait_sim_program STATIC sim_program.cpp)
target_link_libraries(plait_sim_program PUBLIC plait_rma plait_sim)

plait_unit_test(rma_test USES plait_sim_program)
target_sources(rma_test PRIVATE random_program.cpp)
