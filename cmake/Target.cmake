# Settings that all of this project's own targets share.
function(wgemm_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  # Header-only, so that neither library reaches those who link wgemm.
  target_link_libraries(${target} PRIVATE
    $<BUILD_INTERFACE:fmt::fmt-header-only> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE $<NOT:$<PLATFORM_ID:Emscripten>> CXX_EXTENSIONS OFF
    CXX_SCAN_FOR_MODULES OFF)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 /EHsc /utf-8)
  else()
    # An enclosing project may have turned exceptions off; the library needs them inside.
    target_compile_options(${target} PRIVATE -Wall -Wextra $<$<NOT:$<PLATFORM_ID:Emscripten>>:-fexceptions>)
  endif()
endfunction()
