plait_unit_test(shm_test USES plait_shm plait_test_job)
