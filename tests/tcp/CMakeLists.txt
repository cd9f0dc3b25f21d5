plait_unit_test(tcp_tests USES plait_tcp plait_test_job)

plait_mpi_program(dense_exchange dense_exchange.cpp)
target_include_directories(dense_exchange PRIVATE ${PROJECT_SOURCE_DIR})
plait_script_test(tcp_connections connections_test.sh)
