# cmake -DROOT=<shaders> -DOUTPUT=<file> [-DSTRIP_COMMENTS=ON] -P EmbedShaders.cmake
# Writes one {name, source} initializer for each .wgsl file.
file(GLOB_RECURSE paths RELATIVE ${ROOT} ${ROOT}/*.wgsl)
set(text "")
foreach(path IN LISTS paths)
  file(READ ${ROOT}/${path} source)
  if(STRIP_COMMENTS)
    # Markers such as `// @unroll` stay.
    string(REGEX REPLACE "(^|\n) *// [^@\n][^\n]*" "" source "${source}")
    string(REPLACE "\n//\n" "\n" source "${source}")
  endif()
  string(REGEX REPLACE "\\.wgsl$" "" name ${path})
  string(APPEND text "{\"${name}\", R\"wgsl(${source})wgsl\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${text}")
