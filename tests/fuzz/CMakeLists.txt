# Each NAME_fuzzer.cpp becomes the program fuzz_NAME, which links only in the preset "sanitize".
# Other builds list the files for clang-tidy, and compile none of them.
add_library(wgemm_fuzz OBJECT EXCLUDE_FROM_ALL entry.cpp)
target_link_libraries(wgemm_fuzz PUBLIC wgemm_cli_parsers)
target_link_options(wgemm_fuzz INTERFACE -fsanitize=fuzzer)
wgemm_configure(wgemm_fuzz)

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE ".*/(.*)_fuzzer.cpp" "fuzz_\\1" target ${source})
  add_executable(${target} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${target} PRIVATE wgemm_fuzz)
  wgemm_configure(${target})
endforeach()
target_sources(fuzz_planner PRIVATE draw.cpp)
