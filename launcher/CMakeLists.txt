# The names by which job scripts call other libraries' launchers.
set(mpirun_aliases mpiexec mpiexec.hydra mpirun_rsh orterun prterun)

# Nothing here is on a hot path, so it is compiled for the speed of the build.
add_compile_options($<$<CONFIG:Release>:-O1> $<$<CONFIG:Debug>:-O0>)

add_subdirectory(plan)
add_subdirectory(elf)
add_subdirectory(audit)
add_subdirectory(tools)

file(GLOB sources CONFIGURE_DEPENDS control/*.cpp daemon/*.cpp start/*.cpp supervise/*.cpp system/*.cpp)
add_library(plait_launch STATIC ${sources} dry_run.cpp hang_report.cpp rank_text.cpp session_directory.cpp
                                stack_report.cpp supervise/mpir.c)
set_source_files_properties(supervise/mpir.c PROPERTIES
                            COMPILE_OPTIONS "-O0;-g;-fdebug-prefix-map=${PROJECT_BINARY_DIR}=.")
target_link_libraries(plait_launch PUBLIC plait_plan plait_elf plait_base)
set_target_properties(plait_launch PROPERTIES UNITY_BUILD_BATCH_SIZE ${PLAIT_LARGE_BATCH_SIZE})

add_executable(mpirun main.cpp)
target_link_libraries(mpirun PRIVATE plait_launch)
add_dependencies(mpirun plait_audit)
if(TARGET plait-inspect AND NOT PLAIT_SANITIZE) # the sanitizers' tests name no frames
  add_dependencies(mpirun plait-inspect)
endif()
# Debuggers need its MPIR symbols and their types, so a package does not strip it.
install(CODE [[set(strips_others "${CMAKE_INSTALL_DO_STRIP}")
               set(CMAKE_INSTALL_DO_STRIP OFF)]])
install(TARGETS mpirun DESTINATION bin)
install(CODE [[set(CMAKE_INSTALL_DO_STRIP "${strips_others}")]])
install_aliases(bin mpirun ${mpirun_aliases})

configure_file(start/with-libraries ${PROJECT_BINARY_DIR}/lib/plait/with-libraries COPYONLY)
install(PROGRAMS start/with-libraries DESTINATION lib/plait)
