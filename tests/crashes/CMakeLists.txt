plait_mpi_program(crash_scenes scenes.c)
target_compile_options(crash_scenes PRIVATE -g)
target_link_libraries(crash_scenes PRIVATE Threads::Threads)

plait_mpi_program(crash_before_init before_init.c)

add_executable(crash_after_dlclose after_dlclose.c)
target_link_libraries(crash_after_dlclose PRIVATE ${CMAKE_DL_LIBS})

# A sanitizer has handlers of its own, and so gets no backtraces.
if(NOT PLAIT_SANITIZE)
  plait_script_test(crashes crashes_test.sh)
endif()
