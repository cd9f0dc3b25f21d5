# `measure` builds these for each library. Here they get the project's warnings and lint.
add_library(process_benchmarks OBJECT death_to_shrink.c spawn_round.c)
target_link_libraries(process_benchmarks PRIVATE mpi_abi)
set_target_properties(process_benchmarks PROPERTIES UNITY_BUILD OFF)
