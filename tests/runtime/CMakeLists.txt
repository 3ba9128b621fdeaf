wgemm_add_tests(wgemm_runtime_tests wgemm::wgemm *_test.cpp fill.cpp scene.cpp)
# For the list of shader fragments.
target_include_directories(wgemm_runtime_tests PRIVATE ${PROJECT_BINARY_DIR}/src)
# This one visits every element of every case.
if(NOT MSVC)
  set_source_files_properties(scene.cpp PROPERTIES COMPILE_OPTIONS -O1)
endif()

# A few processes and not one for each test, so that tests share their device and its pipelines.
function(wgemm_add_runtime_test name filter)
  add_test(NAME runtime.${name} COMMAND wgemm_runtime_tests --gtest_filter=${filter}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(runtime.${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Running 0 tests")
endfunction()
wgemm_add_runtime_test(corpus_adapter Corpus.Passes/adapter_*)
wgemm_add_runtime_test(api -Corpus.*)
# The longest tests start first, so that no core is idle at the end.
set_tests_properties(runtime.corpus_adapter runtime.api PROPERTIES COST 50)
# In one process, these cases would take longer than all other tests together.
foreach(shard 0 1)
  wgemm_add_runtime_test(corpus_default_${shard} Corpus.Passes/default_*)
  set_tests_properties(runtime.corpus_default_${shard} PROPERTIES
    COST 60 ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
endforeach()

# lavapipe's subgroups have one lane for each 32 bits of its vectors. Other drivers ignore this.
foreach(lanes 4 16)
  math(EXPR bits "${lanes} * 32")
  wgemm_add_runtime_test(subgroups_of_${lanes} "*/adapter_*subgroup*:*/adapter_shapes_a_few_*")
  set_tests_properties(runtime.subgroups_of_${lanes} PROPERTIES
    ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=${bits})
endforeach()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  wgemm_add_tests(wgemm_matrix_tests wgemm::wgemm matrices/*.cpp)
  target_link_options(wgemm_matrix_tests PRIVATE LINKER:--wrap=wgpuDeviceCreateShaderModule)
  add_test(NAME runtime.matrices COMMAND wgemm_matrix_tests)
endif()

# These hold back the thread that compiles in the background, which on Dawn is not wgemm's.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND WGEMM_WEBGPU STREQUAL "wgpu-native")
  wgemm_add_tests(wgemm_background_tests wgemm::wgemm background/*.cpp)
  foreach(call CreateComputePipeline CreateShaderModule PopErrorScope)
    target_link_options(wgemm_background_tests PRIVATE LINKER:--wrap=wgpuDevice${call})
  endforeach()
  add_test(NAME runtime.background COMMAND wgemm_background_tests)
endif()

add_executable(wgemm_no_exceptions_test no_exceptions.cpp)
target_link_libraries(wgemm_no_exceptions_test PRIVATE wgemm::wgemm)
target_compile_options(wgemm_no_exceptions_test PRIVATE
  $<IF:$<CXX_COMPILER_ID:MSVC>,/EHs-c-,-fno-exceptions>)
add_test(NAME runtime.no_exceptions COMMAND wgemm_no_exceptions_test)
