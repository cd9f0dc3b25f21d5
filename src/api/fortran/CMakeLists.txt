# The bindings are C++ over the public C functions, so only mpi.mod needs a Fortran compiler.
option(PLAIT_FORTRAN "Build the Fortran bindings" ON)
if(NOT PLAIT_FORTRAN)
  return()
endif()

# fortran_library(TARGET INTERFACE C_LIBRARY): the bindings for one folder of ../abi.
function(fortran_library target interface c_library)
  add_library(${target} SHARED arguments.cpp attributes.cpp callbacks.cpp representations.cpp spawning.cpp
                              wrappers.cpp modules/${interface}.cpp)
  target_include_directories(${target} BEFORE PRIVATE ../abi/${interface} ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  # Hundreds of small functions: -O1 gives much the same code in half the time.
  target_compile_options(${target} PRIVATE -fno-plt $<$<CONFIG:Release>:-O1>)
  target_link_libraries(${target} PRIVATE ${c_library} plait_bindings plait_own_runtime)
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endfunction()

fortran_library(mpifort_mpich mpich mpi_mpich)
vendor_library(mpifort_mpich mpich mpifort 12)
vendor_names(mpifort_mpich mpich 12 mpichfort)

fortran_library(mpifort_openmpi openmpi mpi_openmpi)
vendor_library(mpifort_openmpi openmpi mpi_mpifh 40)
vendor_names(mpifort_openmpi openmpi 40 mpi_usempi_ignore_tkr mpi_usempif08)

find_program(PLAIT_GFORTRAN gfortran)
if(NOT PLAIT_GFORTRAN)
  message(STATUS "No gfortran, so no mpifort; Fortran programs built for MPICH or Open MPI still run")
  return()
endif()

fortran_library(mpifort_abi standard mpi_abi)
set_target_properties(mpifort_abi PROPERTIES SOVERSION 1 INSTALL_RPATH $ORIGIN)
add_custom_command(
  OUTPUT ${headers}/mpi.mod ${headers}/mpi_ext.mod
  COMMAND ${PLAIT_GFORTRAN} -fsyntax-only -J ${headers} ${generated}/mpi.f90
  COMMAND ${CMAKE_COMMAND} -E touch ${headers}/mpi.mod ${headers}/mpi_ext.mod
  DEPENDS ${generated}/mpi.f90 ${headers}/mpif.h)
add_custom_target(fortran_module DEPENDS ${headers}/mpi.mod)
add_dependencies(fortran_module bindings)
add_dependencies(mpifort_abi fortran_module)
install(TARGETS mpifort_abi LIBRARY DESTINATION lib)
configure_file(mpif-ext.h ${headers} COPYONLY)
install(FILES ${headers}/mpif.h mpif-ext.h ${headers}/mpi.mod ${headers}/mpi_ext.mod DESTINATION include)
