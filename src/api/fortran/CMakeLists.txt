# The bindings are C++ over the public C functions, so only the modules need a Fortran compiler.
option(PLAIT_FORTRAN "Build the Fortran bindings" ON)
if(NOT PLAIT_FORTRAN)
  return()
endif()

# fortran_library(TARGET INTERFACE C_LIBRARY): the bindings for one folder of ../abi.
function(fortran_library target interface c_library)
  add_library(${target} SHARED arguments.cpp attributes.cpp callbacks.cpp representations.cpp spawning.cpp
                              wrappers.cpp modules/${interface}.cpp)
  if(NOT interface STREQUAL openmpi) # whose mpi_f08 passes addresses
    target_sources(${target} PRIVATE descriptors.cpp)
    target_sources(${c_library} PRIVATE sections.cpp)
  endif()
  target_compile_definitions(${target} PRIVATE PLAIT_WRAPPERS="${interface}_wrappers.inc")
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
target_sources(openmpi_mpi_usempif08 PRIVATE modules/openmpi_f08.c)

find_program(PLAIT_GFORTRAN gfortran)
if(NOT PLAIT_GFORTRAN)
  message(STATUS "No gfortran, so no mpifort; Fortran programs built for MPICH or Open MPI still run")
  return()
endif()

# fortran_declarations(LIBRARY FOLDER SOURCE MODULE...): puts the modules beside the mpif.h of that include folder.
function(fortran_declarations library folder source)
  set(built ${PROJECT_BINARY_DIR}/${folder})
  list(TRANSFORM ARGN REPLACE ".+" ${built}/\\0.mod OUTPUT_VARIABLE modules)
  add_custom_command(
    OUTPUT ${modules}
    COMMAND ${PLAIT_GFORTRAN} -fsyntax-only -I ${built} -J ${built} ${source}
    COMMAND ${CMAKE_COMMAND} -E touch ${modules}
    DEPENDS ${source} ${built}/mpif.h)
  add_custom_target(${library}_modules DEPENDS ${modules})
  add_dependencies(${library}_modules bindings)
  add_dependencies(${library} ${library}_modules)
  install(FILES ${built}/mpif.h ${modules} DESTINATION ${folder})
endfunction()

fortran_declarations(mpifort_mpich include/plait/mpich ${generated}/vendor_modules.f90 mpi)
fortran_declarations(mpifort_openmpi include/plait/openmpi ${generated}/vendor_modules.f90 mpi)

fortran_library(mpifort_abi standard mpi_abi)
set_target_properties(mpifort_abi PROPERTIES SOVERSION 1 INSTALL_RPATH $ORIGIN)
set(module_source ${headers}/plait/mpi_modules.f90)
fortran_declarations(mpifort_abi include ${module_source} mpi mpi_ext mpi_f08 mpi_f08_ext plait_mpi_types)
install(TARGETS mpifort_abi LIBRARY DESTINATION lib)
configure_file(mpif-ext.h ${headers} COPYONLY)
install(FILES mpif-ext.h DESTINATION include)

# For a site's other compilers.
configure_file(plait-fortran-modules ${PROJECT_BINARY_DIR}/bin/plait-fortran-modules COPYONLY)
install(PROGRAMS plait-fortran-modules DESTINATION bin)
install(FILES ${module_source} DESTINATION include/plait)
