plait_mpi_program(file_faults file_faults.c)
plait_script_test(io_faults faults_test.sh)
