# The core as a standalone WebAssembly module, which js/ embeds.

# Locales and streams would cost more bytes than the planner.
target_compile_definitions(wgemm_core PUBLIC FMT_USE_LOCALE=0 FMT_OPTIMIZE_SIZE=1 JSON_NO_IO)
target_compile_options(wgemm_core PUBLIC -fwasm-exceptions -Oz -flto -fno-rtti)

add_executable(wgemm_wasm
  calibration_exports.cpp host_exports.cpp mailbox.cpp planner_exports.cpp tuning_exports.cpp)
wgemm_configure(wgemm_wasm)
target_link_libraries(wgemm_wasm PRIVATE wgemm::core)
target_link_options(wgemm_wasm PRIVATE
  -fwasm-exceptions -Oz -flto --no-entry -sSTANDALONE_WASM -sFILESYSTEM=0 -sSTACK_SIZE=256KB
  -sMALLOC=emmalloc --profiling-funcs
  -sALLOW_MEMORY_GROWTH -sINITIAL_HEAP=1MB -sMAXIMUM_MEMORY=4GB -sEXPORTED_FUNCTIONS=_malloc,_free)
set_target_properties(wgemm_wasm PROPERTIES
  OUTPUT_NAME wgemm SUFFIX .wasm RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# In the order of their names, similar functions lie close enough for gzip to notice. So the names
# are kept until then.
find_program(WASM_OPT wasm-opt HINTS $ENV{EM_BINARYEN_ROOT}/bin ${EMSCRIPTEN_ROOT_PATH}/../bin
             NO_CMAKE_FIND_ROOT_PATH REQUIRED)
add_custom_command(TARGET wgemm_wasm POST_BUILD
  COMMAND ${WASM_OPT} --enable-exception-handling --enable-bulk-memory --enable-bulk-memory-opt
          --enable-nontrapping-float-to-int --gufa-optimizing -Oz --reorder-functions-by-name
          --strip-debug $<TARGET_FILE:wgemm_wasm> -o $<TARGET_FILE:wgemm_wasm>)
