# With CMAKE_UNITY_BUILD, the sources of a folder are compiled as one file. Most of each file's time
# goes to the same headers and templates, so that is several times as fast.
function(wgemm_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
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
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF)
  # An engine may link the static libraries into a shared one.
  if(NOT EMSCRIPTEN)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
  wgemm_group_by_folder(${target})
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 /EHsc /utf-8)
  else()
    # An enclosing project may have turned exceptions off; the library needs them inside.
    target_compile_options(${target} PRIVATE -Wall -Wextra $<$<NOT:$<PLATFORM_ID:Emscripten>>:-fexceptions>)
  endif()
endfunction()
