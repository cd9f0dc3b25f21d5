plait_unit_test(transport_scarcity_tests USES plait_shm plait_tcp plait_test_job)
target_sources(transport_scarcity_tests PRIVATE scarcity.cpp)
foreach(function socket accept4 listen recvmsg epoll_create1 epoll_ctl memfd_create mmap timerfd_create eventfd
                 getifaddrs _Znwm)
  target_link_options(transport_scarcity_tests PRIVATE LINKER:--wrap=${function})
endforeach()
