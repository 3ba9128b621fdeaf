file(GLOB_RECURSE shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*.wgsl)
add_custom_command(
  OUTPUT fragments.inc
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/shaders
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/fragments.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedShaders.cmake
  DEPENDS ${shaders} ${PROJECT_SOURCE_DIR}/cmake/EmbedShaders.cmake
  COMMENT "Embedding shaders")

file(GLOB sources CONFIGURE_DEPENDS
  support/*.cpp problem/*.cpp wgsl/*.cpp kernels/*.cpp plan/*.cpp json/*.cpp host/*.cpp)
add_library(wgemm_core STATIC ${sources} fragments.inc)
add_library(wgemm::core ALIAS wgemm_core)
wgemm_configure(wgemm_core)
target_include_directories(wgemm_core
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
