add_library(plait_collective_trials STATIC sim_job.cpp study.cpp trial.cpp)
target_link_libraries(plait_collective_trials PUBLIC plait_collectives plait_sim)
# The reference makes and compares every word of every trial.
target_compile_options(plait_collective_trials PRIVATE -O1 $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

plait_unit_test(collectives_test USES plait_collective_trials)
target_sources(collectives_test PRIVATE sweep.cpp)

add_executable(collective-study study_main.cpp)
target_link_libraries(collective-study PRIVATE plait_collective_trials plait_bench_common)
