# An engine that is a shared library, with wgemm's static ones inside it. It takes them from
# an install, unless an enclosing project has fetched them.
cmake_minimum_required(VERSION 3.25)
project(shared LANGUAGES CXX)

if(NOT TARGET wgemm::wgemm)
  find_package(wgemm 0.1 REQUIRED)
endif()

add_library(plugin SHARED plugin.cpp)
target_link_libraries(plugin PRIVATE wgemm::wgemm)
add_executable(host host.cpp)
target_link_libraries(host PRIVATE plugin)
