# With CMAKE_UNITY_BUILD, a target's sources are compiled as one file. Most of each file's time goes
# to the same templates of fmt and JSON, so that is several times as fast. This function adds the
# sources of some folders to a large target as a unit of their own, so that an edit rebuilds less.
function(wgemm_add_unit target name)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
endfunction()

# For code that is never hot. Unoptimized, it compiles in half the time.
set(wgemm_unoptimized $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)

# Settings that all of this project's own targets share.
function(wgemm_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  # Header-only, so that neither library reaches those who link wgemm.
  target_link_libraries(${target} PRIVATE
    $<BUILD_INTERFACE:fmt::fmt-header-only> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF UNITY_BUILD_BATCH_SIZE 0)
  # An engine may link the static libraries into a shared one.
  if(NOT EMSCRIPTEN)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 /EHsc /utf-8)
  else()
    # An enclosing project may have turned exceptions off; the library needs them inside.
    target_compile_options(${target} PRIVATE -Wall -Wextra $<$<NOT:$<PLATFORM_ID:Emscripten>>:-fexceptions>)
  endif()
endfunction()
