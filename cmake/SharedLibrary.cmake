# libwgemm.so: both static libraries, with only the public API exported.
add_library(wgemm_shared SHARED $<TARGET_OBJECTS:wgemm> $<TARGET_OBJECTS:wgemm_core>)
add_library(wgemm::shared ALIAS wgemm_shared)
target_compile_features(wgemm_shared INTERFACE cxx_std_20)
target_include_directories(wgemm_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(wgemm_shared PUBLIC ${wgemm_webgpu} PRIVATE Threads::Threads)

# Otherwise the lambdas inside a public class's templates would match its pattern.
set_target_properties(wgemm PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_link_options(wgemm_shared PRIVATE "LINKER:--version-script=${exports}")
# The C++ structs may grow in any minor release, so the soname has that number too.
set_target_properties(wgemm_shared PROPERTIES
  OUTPUT_NAME wgemm EXPORT_NAME shared LINKER_LANGUAGE CXX LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH $ORIGIN)
