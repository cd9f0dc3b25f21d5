pkg_check_modules(libdw IMPORTED_TARGET libdw)
if(NOT libdw_FOUND)
  message(STATUS "No libdw, so no plait-inspect; crashes and call sites get only offsets, and hang reports no stacks")
  return()
endif()

add_executable(plait-inspect main.cpp process_search.cpp stack_lines.cpp symbols.cpp unwinding.cpp)
target_link_libraries(plait-inspect PRIVATE plait_insight PkgConfig::libdw)
# Its time goes to libdw, so it is compiled for the speed of the build.
target_compile_options(plait-inspect PRIVATE -O0)
set_target_properties(plait-inspect PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/plait
                                               INSTALL_RPATH $ORIGIN/..)
install(TARGETS plait-inspect DESTINATION lib/plait)
