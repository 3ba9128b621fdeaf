file(GLOB_RECURSE shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*.wgsl)
add_custom_command(
  OUTPUT fragments.inc
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/shaders
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/fragments.inc
          # Every visitor of a page downloads the WebAssembly core.
          -DSTRIP_COMMENTS=${EMSCRIPTEN}
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedShaders.cmake
  DEPENDS ${shaders} ${PROJECT_SOURCE_DIR}/cmake/EmbedShaders.cmake
  COMMENT "Embedding shaders")

set(table ${PROJECT_SOURCE_DIR}/tuning/hopper.json)
add_custom_command(
  OUTPUT shipped_tuning.inc
  COMMAND ${CMAKE_COMMAND} -DINPUT=${table} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/shipped_tuning.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake
  DEPENDS ${table} ${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake
  COMMENT "Embedding the tuning table")

add_library(wgemm_core STATIC fragments.inc shipped_tuning.inc)
wgemm_add_unit(wgemm_core tables json table tune)
wgemm_add_unit(wgemm_core planner api cost plan problem)
wgemm_add_unit(wgemm_core gemm gemm gemm/kernels gemm/lowering gemm/product)
wgemm_add_unit(wgemm_core attention attention attention/kernels attention/nest)
wgemm_add_unit(wgemm_core shaders device kernels wgsl)
wgemm_add_unit(wgemm_core host format host support)
add_library(wgemm::core ALIAS wgemm_core)
wgemm_configure(wgemm_core)
target_include_directories(wgemm_core
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
