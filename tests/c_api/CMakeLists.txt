wgemm_add_tests(wgemm_c_tests wgemm::wgemm *_test.cpp)
target_include_directories(wgemm_c_tests PRIVATE ..)
add_test(NAME c_api COMMAND wgemm_c_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

if(NOT TARGET layer)
  return()
endif()

# The program in the manual.
enable_language(C)
set(page ${PROJECT_SOURCE_DIR}/docs/c.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX MATCH "```c\n([^`]*)" block "${text}")
file(GENERATE OUTPUT first.c CONTENT "${CMAKE_MATCH_1}")
add_executable(wgemm_first_c ${CMAKE_CURRENT_BINARY_DIR}/first.c)
target_link_libraries(wgemm_first_c PRIVATE wgemm::shared)

foreach(program layer wgemm_first_c)
  target_compile_options(${program} PRIVATE -Wall -Wextra -Werror -pedantic-errors)
  # conda-forge's C compiler does not find the libstdc++ that the library needs.
  set_target_properties(${program} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
endforeach()

function(wgemm_expect_output name pattern)
  add_test(NAME c_api.${name} COMMAND ${ARGN})
  set_tests_properties(c_api.${name} PROPERTIES PASS_REGULAR_EXPRESSION ${pattern})
endfunction()
wgemm_expect_output(manual "4 5 10 11\n" wgemm_first_c)
wgemm_expect_output(example "6 0\n15 2\n" layer)
find_program(WGEMM_PYTHON python3 REQUIRED)
wgemm_expect_output(ctypes "4.0, 5.0, 10.0, 11.0"
  ${WGEMM_PYTHON} ${PROJECT_SOURCE_DIR}/examples/c/matmul.py $<TARGET_FILE:wgemm_shared>)
