# shellcheck shell=bash
# `./run bench` and `./run lint bench`. Sourced by ./run.

: "${root:?}" "${envs:?}"

npm_in_bench() {
  (cd "$root/bench" && with_js_tools npm "$@")
}

install_bench_modules() {
  local stamp=$root/bench/node_modules/.installed-from
  cmp --silent "$root/bench/package-lock.json" "$stamp" && return
  say "Installing the other libraries into bench/node_modules..."
  quietly npm_in_bench ci --no-audit --no-fund
  cp "$root/bench/package-lock.json" "$stamp"
}

need_bench_modules() {
  need_environment wasm
  exclusively bench install_bench_modules
}

# Chromium is a large download, so only a run that has engines in it looks for one.
wants_chromium() {
  [[ ${1:-suite} == suite || $1 == attention || $1 == weights || $1 == tfjs || $1 == -* ||
    $* == decoder*--engine* ]] &&
    [[ $* != *--help* && $* != *--chromium* ]] &&
    [[ $* != *--engine* || $* == *chromium* ]]
}

fit_cost_model() {
  local source
  build_native fit_cost_model
  source=$("$root/build/native/bench/selection/fit_cost_model" \
    "${1:-$root/bench/selection/h100.json}" "${@:2}")
  printf '%s\n' "$source" >"$root/src/cost/coefficients.cpp"
  say "Wrote src/cost/coefficients.cpp."
}

run_bench() {
  if [[ "${1:-} ${2:-}" == "selection fit" && $* != *--help* ]]; then
    fit_cost_model "${@:3}"
    return
  fi
  build_js
  need_bench_modules
  if [[ ${1:-} == pack ]]; then
    quietly npm_in_bench run build -- --pack
    echo "$root/build/bench-pack"
    return
  fi
  quietly npm_in_bench run build
  if [[ $* == host ]]; then
    build_native host_cost
    set -- host "$root/build/native/bench/host/host_cost"
  fi
  if wants_chromium "$@"; then
    # In a subshell first: where there is none, its engines are absent and the others run.
    (need_chromium) && need_chromium
  fi
  offer_lavapipe
  [[ ${1:-} != selection ]] || exec "$envs/wasm/bin/node" "$root/bench/dist/selection/main.js" "${@:2}"
  exec "$envs/wasm/bin/node" "$root/bench/dist/main.js" "$@"
}

lint_bench() {
  need_node_modules
  need_bench_modules
  npm_in_bench run lint
}
