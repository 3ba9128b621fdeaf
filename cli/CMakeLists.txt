# The parsers of files and of options need no GPU, so tests and fuzzers link them alone.
file(GLOB parsers CONFIGURE_DEPENDS files/*.cpp options/*.cpp)
add_library(wgemm_cli_parsers STATIC ${parsers})
target_include_directories(wgemm_cli_parsers PUBLIC .)
target_link_libraries(wgemm_cli_parsers PUBLIC wgemm::core PRIVATE CLI11::CLI11)
target_compile_definitions(wgemm_cli_parsers PUBLIC WGEMM_VERSION="${PROJECT_VERSION}")
wgemm_configure(wgemm_cli_parsers)

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(wgemm_cli ${sources})
target_link_libraries(wgemm_cli PRIVATE wgemm::wgemm wgemm_cli_parsers)
wgemm_configure(wgemm_cli)
set_target_properties(wgemm_cli PROPERTIES
  OUTPUT_NAME wgemm RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# These only read options and print.
target_compile_options(wgemm_cli PRIVATE ${wgemm_unoptimized})
set_source_files_properties(options/command.cpp PROPERTIES COMPILE_OPTIONS ${wgemm_unoptimized})
