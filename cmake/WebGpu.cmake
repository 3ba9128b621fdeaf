# Sets `wgemm_webgpu` to the target that provides webgpu.h and its implementation.
set(WGEMM_WEBGPU wgpu-native CACHE STRING
  "wgpu-native, dawn, or the name of a target of the enclosing project that is one of them")

if(TARGET ${WGEMM_WEBGPU})
  set(wgemm_webgpu ${WGEMM_WEBGPU})
elseif(EMSCRIPTEN)
  message(FATAL_ERROR
    "WGEMM_WEBGPU is \"${WGEMM_WEBGPU}\"; under Emscripten, expected a target that provides "
    "emdawnwebgpu and is defined before wgemm is added")
elseif(WGEMM_WEBGPU STREQUAL "dawn")
  find_package(Dawn REQUIRED)
  set(wgemm_webgpu dawn::webgpu_dawn)
elseif(WGEMM_WEBGPU STREQUAL "wgpu-native")
  # wgpu-native comes with no CMake package.
  find_path(WGEMM_WGPU_INCLUDE_DIR wgpu.h PATH_SUFFIXES webgpu)
  find_library(WGEMM_WGPU_LIBRARY wgpu_native)
  if(NOT WGEMM_WGPU_INCLUDE_DIR OR NOT WGEMM_WGPU_LIBRARY)
    message(FATAL_ERROR "wgemm found no wgpu-native. Add its folder to CMAKE_PREFIX_PATH, or set "
      "WGEMM_WEBGPU to dawn or to a target of yours, or turn WGEMM_BUILD_RUNTIME off to build the "
      "planner alone.")
  endif()
  if(WGEMM_WGPU_LIBRARY MATCHES "\\.so$")
    # It has no soname, so linking it by its path would write that path into every program.
    add_library(wgemm::wgpu_native SHARED IMPORTED GLOBAL)
    set_target_properties(wgemm::wgpu_native PROPERTIES IMPORTED_NO_SONAME ON)
  else()
    add_library(wgemm::wgpu_native UNKNOWN IMPORTED GLOBAL)
  endif()
  set_target_properties(wgemm::wgpu_native PROPERTIES
    IMPORTED_LOCATION ${WGEMM_WGPU_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${WGEMM_WGPU_INCLUDE_DIR}
    INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}")
  set(wgemm_webgpu wgemm::wgpu_native)
else()
  message(FATAL_ERROR
    "WGEMM_WEBGPU is \"${WGEMM_WEBGPU}\"; expected wgpu-native, dawn, or a target that is "
    "defined before wgemm is added")
endif()
