plait_unit_test(ssh_test USES plait_launch)
target_include_directories(ssh_test PRIVATE ${PROJECT_SOURCE_DIR}/tests/plan)

plait_mpi_program(count_sleeps count_sleeps.c)
plait_script_test(ssh_logins logins_test.sh)
plait_script_test(ssh_kubernetes kubernetes_test.sh)
