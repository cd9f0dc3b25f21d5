if(PLAIT_SANITIZE)
  plait_skipped_test(builds "the other MPIs' programs lack the sanitizer's library, and cannot load this build")
  return()
endif()

plait_script_test(builds_wrappers wrappers_test.sh)
plait_script_test(builds_site_defaults site_defaults_test.sh)
