# cmake -S . -B build -DCMAKE_PREFIX_PATH=<wgemm's dist/cmake> && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(quickstart LANGUAGES CXX)

if(NOT TARGET wgemm::wgemm)
  find_package(wgemm 0.1 REQUIRED)
endif()

add_executable(quickstart main.cpp)
target_link_libraries(quickstart PRIVATE wgemm::wgemm)
