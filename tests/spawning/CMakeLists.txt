add_executable(service_probe service_probe.cpp)
target_link_libraries(service_probe PRIVATE plait_runtime)

plait_script_test(spawning spawning_test.sh)
plait_script_test(surviving surviving_test.sh)
