add_subdirectory(generator)
add_subdirectory(objects)

# The compiler wrappers of the build tree look for headers where an installed tree has them.
set(headers ${PROJECT_BINARY_DIR}/include)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(REMOVE ${headers}/plait) # if it is a link into the sources, as in a build tree of version 0.1
file(MAKE_DIRECTORY ${headers}/plait ${generated})
foreach(header mpi.h mpi-ext.h plait/mpi_callbacks.h plait/mpi_unsupported.h plait/transport.hpp)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/${header} ${headers}/${header} SYMBOLIC)
endforeach()

# Whatever includes a file that is made from the API table links plait_bindings.
set(generated_headers mpi_functions.h mpi_prototypes.h)
set(generated_sources entry_points.inc own_wrappers.inc standard_wrappers.inc mpich_wrappers.inc openmpi_wrappers.inc)
list(TRANSFORM generated_headers PREPEND ${headers}/plait/)
list(TRANSFORM generated_sources PREPEND ${generated}/)
set(generated_fortran ${headers}/mpif.h ${headers}/plait/mpich/mpif.h ${headers}/plait/openmpi/mpif.h
                      ${headers}/plait/mpi_modules.f90 ${generated}/vendor_modules.f90)
add_custom_command(
  OUTPUT ${generated_headers} ${generated_sources} ${generated_fortran}
  COMMAND write_bindings ${PROJECT_SOURCE_DIR} ${headers} ${generated}
  DEPENDS write_bindings functions.txt fortran/mpif.h.in fortran/mpi_modules.f90.in fortran/vendor_modules.f90.in
          ${PROJECT_SOURCE_DIR}/include/mpi.h abi/mpich/mpi.h abi/openmpi/mpi.h abi/openmpi/objects.h
          abi/standard/common_blocks.f abi/mpich/common_blocks.f)
add_custom_target(bindings DEPENDS ${generated_headers})
add_library(plait_bindings INTERFACE)
add_dependencies(plait_bindings bindings)
target_include_directories(plait_bindings INTERFACE ${headers} ${generated})
target_compile_definitions(plait_bindings INTERFACE PLAIT_BUILDING_LIBRARY)
install(FILES ${PROJECT_SOURCE_DIR}/include/mpi.h ${PROJECT_SOURCE_DIR}/include/mpi-ext.h DESTINATION include)
install(FILES ${generated_headers} DESTINATION include/plait)

# A program may bring a libstdc++ that is older or newer than Plait's, and a process holds only one. So the
# libraries carry what they need of it, unexported. Sanitizers hook the shared one.
add_library(plait_own_runtime OBJECT abi/formatting.cpp)
target_link_libraries(plait_own_runtime PRIVATE fmt::fmt)
if(NOT PLAIT_SANITIZE)
  target_link_options(plait_own_runtime INTERFACE -static-libstdc++ LINKER:--as-needed,--gc-sections)
endif()

file(GLOB api_sources CONFIGURE_DEPENDS *.cpp)

# plait_api_library(TARGET INTERFACE_FOLDER EXPORTS MAP): the one API source, compiled for one folder of abi/.
function(plait_api_library target folder)
  cmake_parse_arguments(PARSE_ARGV 2 api "" EXPORTS "")
  file(GLOB interface_sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} SHARED ${api_sources} ${interface_sources})
  # So that clang-tidy can check these for each interface, and the rest only once.
  set_source_files_properties(${interface_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(${target} BEFORE PRIVATE ${folder})
  target_compile_options(${target} PRIVATE -fno-plt)
  target_link_libraries(${target} PRIVATE plait_bindings plait_own_runtime plait_api_objects)
  target_link_options(${target} PRIVATE LINKER:--version-script=${api_EXPORTS},--no-undefined)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${api_EXPORTS} UNITY_BUILD_BATCH_SIZE ${PLAIT_LARGE_BATCH_SIZE})
  if(PLAIT_LARGE_BATCH_SIZE EQUAL 0) # so that scripts/lint need not read the shared sources again with these
    set_source_files_properties(${interface_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endfunction()

plait_api_library(mpi_abi ${CMAKE_CURRENT_SOURCE_DIR}/abi/standard EXPORTS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(mpi_abi PROPERTIES SOVERSION 1 INSTALL_RPATH $ORIGIN)
target_include_directories(mpi_abi INTERFACE ${PROJECT_SOURCE_DIR}/include ${headers})
install(TARGETS mpi_abi LIBRARY DESTINATION lib)

add_subdirectory(abi)
add_subdirectory(fortran)
