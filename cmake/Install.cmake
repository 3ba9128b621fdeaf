# A relocatable tree for find_package(wgemm). wgpu-native has no package of its own, so it comes too.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/wgemm)

set_target_properties(wgemm_core PROPERTIES EXPORT_NAME core)
install(TARGETS wgemm_core EXPORT wgemm INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/wgemm TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

set(packaged_webgpu "")
if(TARGET wgemm)
  install(TARGETS wgemm EXPORT wgemm)
  set(packaged_webgpu ${WGEMM_WEBGPU})
endif()
if(packaged_webgpu STREQUAL "wgpu-native")
  cmake_path(GET WGEMM_WGPU_LIBRARY FILENAME wgpu_library)
  file(REAL_PATH ${WGEMM_WGPU_LIBRARY} wgpu_file)
  install(FILES ${wgpu_file} TYPE LIB RENAME ${wgpu_library})
  install(FILES ${WGEMM_WGPU_INCLUDE_DIR}/webgpu.h ${WGEMM_WGPU_INCLUDE_DIR}/wgpu.h
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/webgpu)
endif()

if(TARGET wgemm_shared)
  install(TARGETS wgemm_shared EXPORT wgemm INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  set(pc_webgpu -lwgpu_native)
  if(packaged_webgpu STREQUAL "dawn")
    set(pc_webgpu -lwebgpu_dawn)
  endif()
  configure_file(cmake/wgemm.pc.in wgemm.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/wgemm.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

if(TARGET wgemm_cli)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET wgemm_cli APPEND PROPERTY
    INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${bin_to_lib}")
  install(TARGETS wgemm_cli)
endif()

install(EXPORT wgemm NAMESPACE wgemm:: FILE wgemmTargets.cmake DESTINATION ${package_dir})
configure_package_config_file(cmake/wgemmConfig.cmake.in wgemmConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(wgemmConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/wgemmConfig.cmake ${PROJECT_BINARY_DIR}/wgemmConfigVersion.cmake
  DESTINATION ${package_dir})
