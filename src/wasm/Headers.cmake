# Takes a header-only library from a native installation, found through CMAKE_PREFIX_PATH or
# <package>_DIR. Its own package file will not do: that refuses a 32-bit target, and its include
# folder may hold headers that would hide Emscripten's.
function(wgemm_borrow_headers target folder header)
  string(REGEX REPLACE "::.*" "" package ${target})
  find_path(${package}_INCLUDE_DIR ${folder}/${header} REQUIRED NO_CMAKE_FIND_ROOT_PATH
    HINTS ${${package}_DIR}/../../../include)
  set(include ${PROJECT_BINARY_DIR}/borrowed)
  file(MAKE_DIRECTORY ${include})
  file(CREATE_LINK ${${package}_INCLUDE_DIR}/${folder} ${include}/${folder} SYMBOLIC)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${include})
endfunction()

wgemm_borrow_headers(fmt::fmt-header-only fmt format.h)
wgemm_borrow_headers(nlohmann_json::nlohmann_json nlohmann json.hpp)
target_compile_definitions(fmt::fmt-header-only INTERFACE FMT_HEADER_ONLY=1)
