plait_mpi_program(joining-scenes scenes.c)
plait_script_test(joining joining_test.sh)
plait_unit_test(joining_test USES plait_sim)
