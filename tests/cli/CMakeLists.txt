add_library(wgemm_skip_dispatches MODULE skip_dispatches.cpp)

wgemm_add_tests(wgemm_cli_tests wgemm_cli_parsers *_test.cpp)
target_compile_definitions(wgemm_cli_tests PRIVATE
  WGEMM_PROGRAM="$<TARGET_FILE:wgemm_cli>"
  WGEMM_SKIP_DISPATCHES="$<TARGET_FILE:wgemm_skip_dispatches>")
add_dependencies(wgemm_cli_tests wgemm_cli wgemm_skip_dispatches)
add_test(NAME cli COMMAND wgemm_cli_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(cli PROPERTIES COST 50)
