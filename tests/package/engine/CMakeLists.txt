# An engine that fetches wgemm from WGEMM_URL, has its own WebGPU target from WEBGPU_DIR, and turns
# exceptions off for everything that it builds.
cmake_minimum_required(VERSION 3.25)
project(engine LANGUAGES CXX)
string(APPEND CMAKE_CXX_FLAGS " -fno-exceptions -fno-rtti -Werror")

add_library(engine_webgpu SHARED IMPORTED)
set_target_properties(engine_webgpu PROPERTIES
  IMPORTED_LOCATION ${WEBGPU_DIR}/libengine_webgpu.so
  IMPORTED_NO_SONAME ON
  INTERFACE_INCLUDE_DIRECTORIES ${WEBGPU_DIR}/include)

include(FetchContent)
set(WGEMM_WEBGPU engine_webgpu)
FetchContent_Declare(wgemm GIT_REPOSITORY ${WGEMM_URL} GIT_TAG main)
FetchContent_MakeAvailable(wgemm)

add_executable(engine ${wgemm_SOURCE_DIR}/tests/runtime/no_exceptions.cpp)
target_link_libraries(engine PRIVATE wgemm::wgemm)

add_subdirectory(${wgemm_SOURCE_DIR}/tests/package/shared shared)
