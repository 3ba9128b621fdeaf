# For the libraries inside an Emscripten project. wgemm catches exceptions of its own, even in the
# `try` forms, and by default Emscripten aborts on each. A program can have only one kind of them.
set(WGEMM_EMSCRIPTEN_EXCEPTIONS -fwasm-exceptions CACHE STRING
  "-fwasm-exceptions, which goes with -sJSPI, or -fexceptions, which goes with -sASYNCIFY")
if(NOT WGEMM_EMSCRIPTEN_EXCEPTIONS MATCHES "^-f(wasm-)?exceptions$")
  message(FATAL_ERROR "WGEMM_EMSCRIPTEN_EXCEPTIONS is \"${WGEMM_EMSCRIPTEN_EXCEPTIONS}\"; expected "
    "-fwasm-exceptions or -fexceptions")
endif()

# The first flag undoes the -fno-exceptions of an enclosing project.
add_compile_options(-fexceptions ${WGEMM_EMSCRIPTEN_EXCEPTIONS})
# The target does not exist yet.
cmake_language(DEFER CALL target_link_options wgemm_core INTERFACE ${WGEMM_EMSCRIPTEN_EXCEPTIONS})
