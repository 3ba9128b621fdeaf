# A project that takes the planner alone from an install, and no WebGPU.
cmake_minimum_required(VERSION 3.21)
project(planner LANGUAGES CXX)

find_package(wgemm 0.1 REQUIRED)
add_executable(planner main.cpp)
target_link_libraries(planner PRIVATE wgemm::core)
