plait_unit_test(full_host_test USES plait_shm plait_test_job)
plait_mpi_program(host_exchange host_exchange.c)
plait_script_test(scale scale_test.sh)
