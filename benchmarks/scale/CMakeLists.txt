set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# mpirun finds it under the name of Slurm's launcher.
add_executable(simulated_hosts simulated_hosts.cpp)
set_target_properties(simulated_hosts PROPERTIES OUTPUT_NAME srun)
target_link_libraries(simulated_hosts PRIVATE plait_launch plait_runtime)

add_executable(scale_rank scale_rank.cpp)
target_link_libraries(scale_rank PRIVATE mpi_abi)
target_include_directories(scale_rank PRIVATE ${PROJECT_SOURCE_DIR})

target_compile_options(simulated_hosts PRIVATE -O0)
target_compile_options(scale_rank PRIVATE -O0)
