cmake_minimum_required(VERSION 3.25)
project(hosts LANGUAGES C CXX)

find_package(jrjc 0.1 REQUIRED)

add_executable(cpp_host host.cpp)
target_link_libraries(cpp_host PRIVATE jrjc::jrjc)

add_executable(c_host host.c)
target_link_libraries(c_host PRIVATE jrjc::jrjc)
