add_subdirectory(bootstrap)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(plait_runtime STATIC ${sources})
target_link_libraries(plait_runtime PUBLIC plait_comm plait_engine plait_bootstrap plait_shm plait_tcp PkgConfig::hwloc
                                           ${CMAKE_DL_LIBS})
