# What the installed tree holds besides the targets, which install themselves, and the packages made from it.
# No installed file names the prefix, so the tree can be moved.

# In /usr/local, mpirun and mpi.h would shadow those of the system's MPI.
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  set_property(CACHE CMAKE_INSTALL_PREFIX PROPERTY VALUE /opt/plait)
endif()

install(DIRECTORY include/plait DESTINATION include)
install(DIRECTORY docs examples DESTINATION share/doc/plait)
install(FILES README.md DESTINATION share/doc/plait OPTIONAL)

# etc/plait.conf is the administrator's. No package has it, so none replaces or removes it.
configure_file(cmake/package/plait.conf.example etc/plait.conf.example COPYONLY)
install(FILES cmake/package/plait.conf.example DESTINATION etc)

include(${CMAKE_CURRENT_LIST_DIR}/LinkNames.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/PkgConfig.cmake)

set(module_file share/modulefiles/plait/${PROJECT_VERSION})
configure_file(cmake/package/modulefile.in ${module_file} @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/${module_file} DESTINATION share/modulefiles/plait)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME plait)
set(CPACK_PACKAGE_FILE_NAME plait-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Plait project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "MPI library and launcher")
set(CPACK_PACKAGE_DESCRIPTION "Installs under /opt/plait, beside any other MPI. Put /opt/plait/bin on PATH to use it.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/package/PerGenerator.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, openssh-client")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
