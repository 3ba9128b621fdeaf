# shellcheck shell=bash
# Builds the native code, the WebAssembly core and the npm package. Sourced by ./run.

: "${root:?}" "${envs:?}"

# Compiler flags from an activated environment of the caller's would not suit ours.
cmake_here() {
  env -u CXXFLAGS -u CPPFLAGS -u LDFLAGS "$envs/native/bin/cmake" "$@"
}

configure() {
  local stamp=$root/build/$1/presets.json
  cmp --silent "$root/CMakePresets.json" "$stamp" && return
  quietly cmake_here -S "$root" --preset "$1"
  cp "$root/CMakePresets.json" "$stamp"
}

# build PRESET TARGET... says nothing if there is nothing to do.
build() {
  [[ -e $root/build/$1/.ninja_deps ]] || say "Building in build/$1 (a few minutes, once)..."
  configure "$1"
  if [[ -t 2 ]]; then
    cmake_here --build "$root/build/$1" --target "${@:2}" --parallel "$(nproc)" </dev/null |
      show_progress
  else
    quietly cmake_here --build "$root/build/$1" --target "${@:2}" --parallel "$(nproc)"
  fi
}

# Keeps Ninja's steps to one line of the terminal, and passes on what the compiler says.
show_progress() {
  local line
  while IFS= read -r line; do
    case $line in
      \[*/*\]*) printf '\r\e[K%.79s' "$line" ;;
      "ninja: no work to do.") ;;
      *) printf '\r\e[K%s\n' "$line" ;;
    esac
  done >&2
  printf '\r\e[K' >&2
}

build_native() {
  need_environment native
  exclusively native build native "$@"
}

with_js_tools() {
  PATH=$envs/wasm/bin:$PATH EM_BINARYEN_ROOT=$envs/binaryen \
    npm_config_cache=${npm_config_cache:-$root/.cache/npm} npm_config_update_notifier=false "$@"
}

# npm_in FOLDER ARGS...
npm_in() {
  (cd "$root/$1" && with_js_tools npm "${@:2}")
}

npm_in_js() {
  npm_in js "$@"
}

install_node_modules() {
  local stamp=$root/$1/node_modules/.installed-from
  cmp --silent "$root/$1/package-lock.json" "$stamp" && return
  say "Installing the npm packages into $1/node_modules..."
  quietly npm_in "$1" ci --no-audit --no-fund
  cp "$root/$1/package-lock.json" "$stamp"
}

# need_node_modules [FOLDER]
need_node_modules() {
  need_environment wasm
  exclusively npm install_node_modules "${1:-js}"
}

# Compressing the core takes seconds, so the package is left as it is unless a source has changed.
bundle_js() {
  local stamp=$root/js/dist/index.d.ts
  local sources=(build/wasm/wgemm.wasm js/{src,scripts,package-lock.json,tsconfig.json} LICENSE
    docs/javascript.md)
  [[ -e $stamp && -z $(cd "$root" && find "${sources[@]}" -newer "$stamp" -print -quit) ]] ||
    quietly npm_in_js run build
}

build_js() {
  need_environment native wasm binaryen
  need_node_modules
  with_js_tools exclusively wasm build wasm wgemm_wasm
  exclusively bundle bundle_js
}
