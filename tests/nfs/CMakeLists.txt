plait_mpi_program(nfs-cases clients.c controls.c files.c ../mpi/cases/main.c ../mpi/cases/support.c)

# Under emulation a sanitizer's build is too slow.
if(NOT PLAIT_SANITIZE)
  plait_script_test(nfs_guest nfs_test.sh)
  set_tests_properties(nfs_guest PROPERTIES PROCESSORS 2)
endif()
