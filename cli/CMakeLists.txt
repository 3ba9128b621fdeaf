find_package(CLI11 2.3 REQUIRED)

# The parsers of files and of options' values need no GPU, so tests and fuzzers link them alone.
file(GLOB parsers CONFIGURE_DEPENDS files/*.cpp)
add_library(wgemm_cli_parsers STATIC ${parsers} options/spelling.cpp)
wgemm_configure(wgemm_cli_parsers)
target_include_directories(wgemm_cli_parsers PUBLIC .)
target_link_libraries(wgemm_cli_parsers PUBLIC wgemm::core)

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(wgemm_cli ${sources} options/command.cpp options/settings.cpp options/sketch.cpp)
target_link_libraries(wgemm_cli PRIVATE wgemm::wgemm wgemm_cli_parsers CLI11::CLI11)
wgemm_configure(wgemm_cli)
target_compile_definitions(wgemm_cli PRIVATE WGEMM_VERSION="${PROJECT_VERSION}")
set_target_properties(wgemm_cli PROPERTIES
  OUTPUT_NAME wgemm RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# These only read options and print. Unoptimized, they compile in half the time.
if(NOT MSVC)
  file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
  set_source_files_properties(${commands} planning.cpp options/command.cpp options/settings.cpp
    options/sketch.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
