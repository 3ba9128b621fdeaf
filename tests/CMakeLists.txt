find_package(GTest REQUIRED)
include(GoogleTest)

function(wgemm_add_tests target library)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE ${library} GTest::gmock GTest::gtest_main)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  wgemm_configure(${target})
endfunction()

wgemm_add_tests(wgemm_core_tests wgemm::core core/*.cpp host/*.cpp)
gtest_discover_tests(wgemm_core_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

if(WGEMM_BUILD_RUNTIME)
  add_subdirectory(runtime)
  add_subdirectory(manual)
  add_subdirectory(compatibility)
endif()
if(WGEMM_BUILD_RUNTIME AND WGEMM_BUILD_CLI)
  add_subdirectory(cli)
  add_subdirectory(fuzz)
endif()
