find_package(libjpeg-turbo 3 REQUIRED)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pooling.wgsl)
file(READ pooling.wgsl pooling)
file(CONFIGURE OUTPUT pooling.inc CONTENT "R\"wgsl(\n@pooling@)wgsl\"" @ONLY)

add_executable(resnet18 main.cpp network.cpp engine.cpp inputs.cpp)
target_include_directories(resnet18 PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(resnet18 PRIVATE
  wgemm::wgemm CLI11::CLI11 nlohmann_json::nlohmann_json libjpeg-turbo::turbojpeg)
set_target_properties(resnet18 PROPERTIES CXX_SCAN_FOR_MODULES OFF)
# Its work is on the GPU.
target_compile_options(resnet18 PRIVATE ${wgemm_unoptimized})
