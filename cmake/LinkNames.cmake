# The names that makefiles give other MPIs' libraries, as in -lmpi, lead to Plait's. Each is a linker script called
# libNAME.a. The loader never opens such a file, where a libmpi.so would answer the dlopen of a program that was
# built for another interface.

set(c_link_names mpi mpich mpi_mt mpi_cxx mpi++ mpicxx mpichcxx)
set(fortran_link_names mpifort mpichfort mpichf90 fmpich mpi_mpifh mpi_usempi mpi_usempi_ignore_tkr mpi_usempif08
                       mpi_f77 mpi_f90)

# link_names(FOLDER FILES NAME...): the linker looks for FILES beside the script, and then on its own path.
function(link_names folder files)
  foreach(name ${ARGN})
    set(script ${PROJECT_BINARY_DIR}/${folder}/lib${name}.a)
    file(CONFIGURE OUTPUT ${script} CONTENT "/* GNU ld script */\nINPUT(${files})\n")
    install(FILES ${script} DESTINATION ${folder})
  endforeach()
endfunction()

link_names(lib libmpi_abi.so.1 ${c_link_names})
link_names(lib/plait/mpich libmpi.so.12 ${c_link_names})
link_names(lib/plait/openmpi libmpi.so.40 ${c_link_names})
# Debian has renamed MPICH's libraries. Plait's of those names are empty, so a program links to Debian's own.
link_names(lib/plait/debian-mpich libmpich.so.12 ${c_link_names})

if(TARGET mpifort_abi)
  link_names(lib "libmpifort_abi.so.1 libmpi_abi.so.1" ${fortran_link_names})
endif()
if(PLAIT_FORTRAN)
  link_names(lib/plait/mpich "libmpifort.so.12 libmpi.so.12" ${fortran_link_names})
  link_names(lib/plait/openmpi "libmpi_mpifh.so.40 libmpi.so.40" ${fortran_link_names})
  link_names(lib/plait/debian-mpich "libmpichfort.so.12 libmpich.so.12" ${fortran_link_names})
endif()
