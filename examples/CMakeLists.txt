set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(source hello.c exchange.cpp dot_product.cpp task_counter.c checkpoint.c resilient_solver.c)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE mpi_abi)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
target_link_libraries(example_resilient_solver PRIVATE m)
