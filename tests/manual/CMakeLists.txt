# The examples in the README and in docs/. js/test/package.test.ts runs those in JavaScript.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(
  OUTPUT cpp_examples.cpp
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/cpp_examples.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/ExtractCpp.cmake
  DEPENDS ${pages} ExtractCpp.cmake
  COMMENT "Extracting the manual's examples"
  VERBATIM)

add_executable(wgemm_manual_tests cpp_examples.cpp)
target_link_libraries(wgemm_manual_tests PRIVATE wgemm::wgemm GTest::gtest_main)
target_include_directories(wgemm_manual_tests PRIVATE ..)
target_compile_options(wgemm_manual_tests PRIVATE ${wgemm_unoptimized})
wgemm_configure(wgemm_manual_tests)
add_test(NAME manual COMMAND wgemm_manual_tests)
set_tests_properties(manual PROPERTIES FAIL_REGULAR_EXPRESSION "Running 0 tests")
