# Files for pkg-config, under Plait's names and those that projects look for. The former have Plait's version, and
# the latter the standard's.

set(c_packages mpi mpi-c mpi-cxx mpich ompi ompi-c ompi-cxx)
set(fortran_packages mpi-fort ompi-fort ompi-f77 ompi-f90)

# pkg_config_files(LIBRARY_FOLDER INCLUDE_FOLDER LINK_FLAGS VERSION NAME...)
function(pkg_config_files library_folder include_folder link_flags version)
  set(folder ${library_folder}/pkgconfig)
  string(REGEX REPLACE "[^/]+" .. way_to_prefix ${folder})
  foreach(name ${ARGN})
    configure_file(cmake/package/plait.pc.in ${folder}/${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name}.pc DESTINATION ${folder})
  endforeach()
endfunction()

set(run_time_path "-Wl,-rpath,\${libdir}")
pkg_config_files(lib include "${run_time_path} -lmpi_abi" ${PROJECT_VERSION} plait)
pkg_config_files(lib include "${run_time_path} -lmpi_abi" ${mpi_version} ${c_packages})
if(TARGET mpifort_abi)
  pkg_config_files(lib include "${run_time_path} -lmpifort_abi -lmpi_abi" ${PROJECT_VERSION} plait-fort)
  pkg_config_files(lib include "${run_time_path} -lmpifort_abi -lmpi_abi" ${mpi_version} ${fortran_packages})
endif()

pkg_config_files(lib/plait/mpich include/plait/mpich -lmpi ${mpi_version} ${c_packages})
pkg_config_files(lib/plait/debian-mpich include/plait/mpich -lmpi ${mpi_version} ${c_packages})
pkg_config_files(lib/plait/openmpi include/plait/openmpi -lmpi ${mpi_version} ${c_packages})
