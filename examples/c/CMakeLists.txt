# cmake -S . -B build -DCMAKE_PREFIX_PATH=<wgemm's dist/cmake> && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(layer LANGUAGES C)

if(NOT TARGET wgemm::shared)
  find_package(wgemm 0.2 REQUIRED)
endif()

add_executable(layer layer.c)
set_target_properties(layer PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
target_link_libraries(layer PRIVATE wgemm::shared)
