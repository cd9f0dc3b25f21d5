plait_unit_test(generator_tests USES plait_generator)
target_compile_definitions(generator_tests PRIVATE API_TABLE="${PROJECT_SOURCE_DIR}/src/api/functions.txt")
