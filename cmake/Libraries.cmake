include(FetchContent)

# Provides the `target` of a header-only library: the enclosing project's if it has one, or else an
# installed package's of at least `version`, or else one on the sources at `tag`.
function(wgemm_need_headers target version repository tag)
  string(REGEX REPLACE "::.*" "" package ${target})
  if(NOT TARGET ${target})
    find_package(${package} ${version} QUIET)
  endif()
  if(TARGET ${target})
    return()
  endif()
  message(STATUS "wgemm: ${package} ${version} or later is not installed; fetching ${repository}")
  # Its include folder has no CMakeLists.txt, so its own targets and install rules stay out.
  FetchContent_Declare(${package}
    GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SOURCE_SUBDIR include)
  FetchContent_MakeAvailable(${package})
  FetchContent_GetProperties(${package} SOURCE_DIR sources)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${sources}/include)
  target_compile_definitions(${target} INTERFACE ${ARGN})
endfunction()

wgemm_need_headers(fmt::fmt-header-only 9 https://github.com/fmtlib/fmt.git 12.2.0 FMT_HEADER_ONLY=1)
wgemm_need_headers(nlohmann_json::nlohmann_json 3.11 https://github.com/nlohmann/json.git v3.11.3)
if(WGEMM_BUILD_RUNTIME AND (WGEMM_BUILD_CLI OR WGEMM_BUILD_EXAMPLES))
  wgemm_need_headers(CLI11::CLI11 2.3 https://github.com/CLIUtils/CLI11.git v2.7.2)
endif()
