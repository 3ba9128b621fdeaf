# cmake -DROOT=<shaders> -DOUTPUT=<file> -P EmbedShaders.cmake
# Writes one {name, source} initializer for each .wgsl file.
file(GLOB_RECURSE paths RELATIVE ${ROOT} ${ROOT}/*.wgsl)
set(text "")
foreach(path IN LISTS paths)
  file(READ ${ROOT}/${path} source)
  string(REGEX REPLACE "\\.wgsl$" "" name ${path})
  string(APPEND text "{\"${name}\", R\"wgsl(${source})wgsl\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${text}")
