include(${PROJECT_SOURCE_DIR}/cmake/WebGpu.cmake)
# GoogleTest's own search sets this too, and a second run of CMake would then rebuild everything.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(wgemm STATIC ${sources})
add_library(wgemm::wgemm ALIAS wgemm)
# WebGPU comes first, so that its webgpu.h wins over another in the prefix of fmt or nlohmann_json.
target_link_libraries(wgemm PUBLIC ${wgemm_webgpu} wgemm::core PRIVATE Threads::Threads)
wgemm_configure(wgemm)
