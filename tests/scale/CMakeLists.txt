plait_mpi_program(host_exchange host_exchange.c)
plait_script_test(scale scale_test.sh)
