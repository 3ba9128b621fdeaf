include(${PROJECT_SOURCE_DIR}/cmake/WebGpu.cmake)
# GoogleTest's own search sets this too, and a second run of CMake would then rebuild everything.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

add_library(wgemm STATIC)
wgemm_add_unit(wgemm runtime .)
wgemm_add_unit(wgemm c_api ${PROJECT_SOURCE_DIR}/src/c_api)
target_compile_definitions(wgemm PRIVATE WGEMM_VERSION="${PROJECT_VERSION}")
add_library(wgemm::wgemm ALIAS wgemm)
# WebGPU comes first, so that its webgpu.h wins over another in the prefix of fmt or nlohmann_json.
target_link_libraries(wgemm PUBLIC ${wgemm_webgpu} wgemm::core PRIVATE Threads::Threads)
wgemm_configure(wgemm)

# Its list of exports is written for ELF's linkers.
include(CMakeDependentOption)
cmake_dependent_option(WGEMM_BUILD_SHARED "Build the shared library too" ${PROJECT_IS_TOP_LEVEL}
  [[CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF"]] OFF)
if(WGEMM_BUILD_SHARED)
  include(${PROJECT_SOURCE_DIR}/cmake/SharedLibrary.cmake)
endif()
