find_package(GTest REQUIRED)

add_executable(wgemm_cli_tests
  commands_test.cpp npy_test.cpp output_test.cpp safetensors_test.cpp spelling_test.cpp)
wgemm_configure(wgemm_cli_tests)
target_link_libraries(wgemm_cli_tests PRIVATE wgemm_cli_parsers GTest::gtest_main)
target_compile_definitions(wgemm_cli_tests PRIVATE WGEMM_PROGRAM="$<TARGET_FILE:wgemm_cli>")
add_dependencies(wgemm_cli_tests wgemm_cli)
add_test(NAME cli COMMAND wgemm_cli_tests)
