# shellcheck shell=bash
# The example that runs a language model. Sourced by ./run.

: "${root:?}" "${envs:?}"

# Left as it is unless a source has changed, since another call may be running or serving it.
bundle_llama() {
  local stamp=$root/examples/llama/dist/node/main.js
  local sources=(js/dist/wgemm.js examples/llama/{src,index.html,package{,-lock}.json,vite.config.ts})
  [[ -e $stamp && -z $(cd "$root" && find "${sources[@]}" -newer "$stamp" -print -quit) ]] ||
    quietly npm_in examples/llama run build
}

build_llama() {
  build_js
  need_node_modules examples/llama
  exclusively llama bundle_llama
}

run_llama() {
  build_llama
  if [[ ${1:-} == --web ]]; then
    say "The page is in examples/llama/dist/page, which any static host can serve."
    npm_in examples/llama run --silent preview -- "${@:2}"
    return
  fi
  offer_lavapipe
  exec "$envs/wasm/bin/node" "$root/examples/llama/dist/node/main.js" \
    --cache "$root/.cache/models" "$@"
}

# Its tests start Chromium through the helpers in web/test.
test_llama() {
  wait_for_head_start
  need_chromium
  need_node_modules web
  build_llama
  npm_in examples/llama test -- ${fail_fast:+--bail=1}
}

lint_llama() {
  need_node_modules
  need_node_modules web
  need_node_modules examples/llama
  npm_in examples/llama run lint
}
