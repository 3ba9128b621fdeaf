# shellcheck shell=bash
# `./run check windows`: compiles and links the libraries and the command line for Windows, with
# mingw-w64. Nothing is run. Sourced by ./run.

: "${root:?}" "${envs:?}"

mingw=$envs/windows/bin/x86_64-w64-mingw32

# Linking needs only the names in wgpu-native's DLL, and its Linux library has the same ones.
write_import_library() {
  local names=${1%.dll.a}.def
  {
    echo EXPORTS
    "$envs/native/bin/x86_64-conda-linux-gnu-nm" --dynamic --defined-only --just-symbols \
      "$envs/native/lib/libwgpu_native.so" | grep ^wgpu
  } >"$names"
  quietly "$mingw-dlltool" --input-def "$names" --dllname wgpu_native.dll --output-lib "$1"
}

build_windows() {
  local folder=$root/build/windows
  local library=$folder/libwgpu_native.dll.a
  mkdir -p "$folder"
  write_import_library "$library"
  # Unoptimized and as a few large files, it compiles fastest. Those have more sections than a plain
  # Windows object can hold.
  quietly cmake_here -S "$root" -B "$folder" -G Ninja --no-warn-unused-cli \
    -DCMAKE_MAKE_PROGRAM="$envs/native/bin/ninja" -DCMAKE_SYSTEM_NAME=Windows \
    -DCMAKE_C_COMPILER="$mingw-gcc" -DCMAKE_CXX_COMPILER="$mingw-g++" \
    -DCMAKE_RC_COMPILER="$mingw-windres" -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG="-O0 -Wa,-mbig-obj" -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_PREFIX_PATH="$envs/native" -DWGEMM_WGPU_LIBRARY="$library"
  quietly cmake_here --build "$folder" --parallel "$(nproc)"
}

check_windows() {
  need_environment native windows
  exclusively windows build_windows
  [[ -e $root/build/windows/wgemm.exe ]] || die "the build for Windows made no wgemm.exe"
  say "passed: build/windows/wgemm.exe was compiled and linked"
}
