# shellcheck shell=bash
# The page. Sourced by ./run.

# shellcheck source=scripts/browsers.sh
source "${root:?}/scripts/browsers.sh"

npm_in_web() {
  npm_in web "$@"
}

build_web() {
  build_js
  need_node_modules web
  quietly npm_in_web run build
}

run_web() {
  build_web
  say "The page is in web/dist, which any static host can serve."
  [[ ${1:-} == --build ]] || npm_in_web run --silent preview -- "$@"
}

lint_web() {
  need_node_modules web
  npm_in_web run lint
}
