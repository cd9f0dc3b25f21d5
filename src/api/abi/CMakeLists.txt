# The libraries for programs that were built with another MPI. They lie in folders of their own, so that they
# shadow nothing until mpirun points the loader there.

# vendor_library(TARGET INTERFACE NAME VERSION): makes TARGET lib/plait/INTERFACE/libNAME.so.VERSION.
function(vendor_library target interface name version)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version} INSTALL_RPATH $ORIGIN
                        BUILD_WITH_INSTALL_RPATH ON
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/plait/${interface})
  install(TARGETS ${target} LIBRARY DESTINATION lib/plait/${interface} NAMELINK_SKIP)
endfunction()

# vendor_names(TARGET INTERFACE VERSION NAME...): empty libraries that bring TARGET in. A link would not do, since
# a preloaded library answers only to its own soname.
function(vendor_names target interface version)
  set(empty ${PROJECT_BINARY_DIR}/empty.c)
  file(CONFIGURE OUTPUT ${empty} CONTENT "")
  foreach(name ${ARGN})
    add_library(${interface}_${name} SHARED ${empty})
    target_link_options(${interface}_${name} PRIVATE LINKER:--no-as-needed)
    target_link_libraries(${interface}_${name} PRIVATE ${target})
    vendor_library(${interface}_${name} ${interface} ${name} ${version})
  endforeach()
endfunction()

# vendor_headers(INTERFACE FILE...): fills include/plait/INTERFACE. The folder is complete in itself, since the one
# above it has the native mpif.h and modules.
function(vendor_headers interface)
  set(folder include/plait/${interface})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}/plait)
  foreach(header ${ARGN})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${interface}/${header} ${PROJECT_BINARY_DIR}/${folder}/${header} SYMBOLIC)
    install(FILES ${interface}/${header} DESTINATION ${folder})
  endforeach()
  foreach(header mpi_callbacks.h mpi_prototypes.h)
    file(CREATE_LINK ../../${header} ${PROJECT_BINARY_DIR}/${folder}/plait/${header} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/${folder}/plait/${header} DESTINATION ${folder}/plait)
  endforeach()
endfunction()

plait_api_library(mpi_mpich ${CMAKE_CURRENT_SOURCE_DIR}/mpich EXPORTS ${CMAKE_CURRENT_SOURCE_DIR}/mpich/exports.map)
vendor_library(mpi_mpich mpich mpi 12)
vendor_names(mpi_mpich mpich 12 mpich mpicxx mpichcxx)
vendor_headers(mpich mpi.h)

plait_api_library(mpi_openmpi ${CMAKE_CURRENT_SOURCE_DIR}/openmpi EXPORTS ${CMAKE_CURRENT_SOURCE_DIR}/openmpi/exports.map)
vendor_library(mpi_openmpi openmpi mpi 40)
vendor_names(mpi_openmpi openmpi 40 mpi_cxx)
vendor_headers(openmpi mpi.h mpi-ext.h objects.h)

# Open MPI 4 had the persistent collectives before the standard did.
foreach(name Allgather Allgatherv Allreduce Alltoall Alltoallv Alltoallw Barrier Bcast Exscan Gather Gatherv
             Neighbor_allgather Neighbor_allgatherv Neighbor_alltoall Neighbor_alltoallv Neighbor_alltoallw Reduce
             Reduce_scatter Reduce_scatter_block Scan Scatter Scatterv)
  target_link_options(mpi_openmpi PRIVATE LINKER:--defsym=MPIX_${name}_init=PMPI_${name}_init
                                          LINKER:--defsym=PMPIX_${name}_init=PMPI_${name}_init)
endforeach()
