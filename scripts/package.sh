# shellcheck shell=bash
# `./run package`. Sourced by ./run.

: "${root:?}" "${envs:?}"

# copy_licenses FOLDER ENVIRONMENT PACKAGE... takes them from the installer's cache of packages.
copy_licenses() {
  local package licenses
  for package in "${@:3}"; do
    licenses=$(sed -n 's/^ *"extracted_package_dir": "\(.*\)",$/\1/p' \
      "$envs/$2/conda-meta/$package"-[0-9]*.json)/info/licenses
    [[ -d $licenses ]] ||
      die "$package has left the cache, with its license; delete .cache/env/$2 and try again."
    mkdir -p "$1/$package"
    cp -R "$licenses/." "$1/$package"
  done
}

package_cmake() {
  local prefix=$root/dist/cmake binary
  build_native wgemm_cli wgemm_shared
  rm -rf "$prefix"
  quietly cmake_here --install "$root/build/native" --prefix "$prefix"
  for binary in bin/wgemm lib/libwgemm.so; do
    quietly cmake_here -DPROGRAM="$(readlink -f "$prefix/$binary")" -DRUN_PATH="\$ORIGIN/../lib" \
      -P "$root/cmake/SetRunPath.cmake"
  done
  copy_licenses "$prefix/share/doc/wgemm/licenses" native \
    fmt nlohmann_json cli11 wgpu-native webgpu-headers
  echo "$prefix"
}

package_npm() {
  build_js
  copy_licenses "$root/js/dist/licenses" native fmt nlohmann_json
  copy_licenses "$root/js/dist/licenses" wasm emscripten
  mkdir -p "$root/dist"
  rm -f "$root"/dist/wgemm-*.tgz
  quietly npm_in_js pack --pack-destination "$root/dist"
  echo "$root"/dist/wgemm-*.tgz
}

run_package() {
  run_parts package "cmake npm" "$@"
}
