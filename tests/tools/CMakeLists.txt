plait_mpi_program(tool_scenes tool_scenes.c)
target_link_libraries(tool_scenes PRIVATE Threads::Threads)
plait_script_test(tool_interface tool_interface_test.sh)
if(PLAIT_SANITIZE STREQUAL thread)
  plait_script_test(threads_of_tools tool_interface_test.sh test_a_sampling_thread)
endif()

if(PLAIT_SANITIZE)
  plait_skipped_test(valgrind "valgrind cannot run a program that has a sanitizer")
else()
  plait_mpi_program(padded padded.c)
  target_compile_options(padded PRIVATE -O0) # or the compiler would fill the padding
  plait_script_test(valgrind valgrind_test.sh)
endif()
