plait_unit_test(plan_test USES plait_plan)
plait_script_test(plan_jobs plan_jobs_test.sh)
plait_script_test(plan_options options_test.sh)
