# The C++ clients of earlier releases. They see the public headers alone, as a user's program does.
# js/test/released.test.ts and web/test/released.test.ts run the rest of tests/released.
set(release ${PROJECT_SOURCE_DIR}/tests/released/0.1)
file(GLOB sources ${release}/cpp/*.cpp)
list(FILTER sources EXCLUDE REGEX "no_exceptions\\.cpp$")

# Unoptimized and in one translation unit, the client compiles in a fraction of the time.
add_executable(wgemm_released_client ${sources})
set_target_properties(wgemm_released_client PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_executable(wgemm_released_no_exceptions ${release}/cpp/no_exceptions.cpp)
target_compile_options(wgemm_released_no_exceptions PRIVATE
  $<IF:$<CXX_COMPILER_ID:MSVC>,/EHs-c-,-fno-exceptions>)

foreach(target wgemm_released_client wgemm_released_no_exceptions)
  target_link_libraries(${target} PRIVATE wgemm::wgemm)
  target_compile_options(${target} PRIVATE ${wgemm_unoptimized})
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF)
endforeach()

add_test(NAME released.client COMMAND wgemm_released_client ${release}/fixtures/tuning.json)
add_test(NAME released.no_exceptions COMMAND wgemm_released_no_exceptions)

# The same client on the shared library, which must export all that it calls and catches.
if(TARGET wgemm_shared)
  add_executable(wgemm_released_shared $<TARGET_OBJECTS:wgemm_released_client>)
  target_link_libraries(wgemm_released_shared PRIVATE wgemm::shared)
  set_target_properties(wgemm_released_shared PROPERTIES LINKER_LANGUAGE CXX)
  add_test(NAME released.shared COMMAND wgemm_released_shared ${release}/fixtures/tuning.json)
endif()
