# A project of its own: cmake -B build -DCMAKE_PREFIX_PATH=/where/plait/is && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(PlaitDatagramTransport LANGUAGES CXX)

find_path(PLAIT_INCLUDE_DIR plait/transport.hpp REQUIRED)

add_library(plait_datagram MODULE datagram.cpp)
target_compile_features(plait_datagram PRIVATE cxx_std_20)
target_include_directories(plait_datagram PRIVATE ${PLAIT_INCLUDE_DIR})
