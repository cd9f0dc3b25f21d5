# The program that turns ../functions.txt into headers and sources. It runs once, so it is not optimised.
add_compile_options(-O0)

add_library(plait_generator STATIC c_binding.cpp call_plans.cpp fortran_constants.cpp fortran_interfaces.cpp
                                   fortran_symbols.cpp fortran_wrappers.cpp kinds.cpp table.cpp)
target_link_libraries(plait_generator PUBLIC plait_base)

add_executable(write_bindings write_bindings.cpp)
target_link_libraries(write_bindings PRIVATE plait_generator)
set_target_properties(write_bindings PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
