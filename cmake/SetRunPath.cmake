# cmake -DPROGRAM=<file> -DRUN_PATH=<folders> -P SetRunPath.cmake
# conda-forge's compiler adds its own folder to the run path of all that it links, and an install
# replaces only the part that CMake wrote.
file(RPATH_SET FILE "${PROGRAM}" NEW_RPATH "${RUN_PATH}")
