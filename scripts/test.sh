# shellcheck shell=bash
# `./run test`. Sourced by ./run.

: "${root:?}" "${envs:?}"

test_cpp() {
  need_environment python
  build_native all
  "$envs/native/bin/ctest" --test-dir "$root/build/native" --parallel "$(nproc)" \
    --output-on-failure --no-tests=error ${fail_fast:+--stop-on-failure}
}

test_js() {
  wait_for_head_start
  # The tests of earlier releases run the command line from Node.
  build_native wgemm_cli
  build_js
  npm_in_js test -- ${fail_fast:+--bail=1}
}

test_browser() {
  wait_for_head_start
  need_browsers
  build_web
  npm_in_web test -- ${fail_fast:+--bail=1}
}

# Downloads and links leave a core idle, so the later parts are prepared beside the first. Whatever
# fails here fails again, and is reported, when its part comes.
give_head_start() {
  # In a process group of its own, so that it can be ended whole.
  set -m
  (build_web && need_browsers) </dev/null >/dev/null 2>&1 &
  head_start=$!
  set +m
  trap 'kill -- "-$head_start" 2>/dev/null || true' EXIT
}

wait_for_head_start() {
  [[ -n ${head_start:-} ]] || return 0
  say "Waiting for the WebAssembly build and the browsers..."
  wait "$head_start" || true
  trap - EXIT
  head_start=
}

run_test() {
  export WGEMM_TEST_TIER=quick
  local fail_fast=
  while [[ ${1:-} == --* ]]; do
    case $1 in
      --exhaustive) WGEMM_TEST_TIER=exhaustive ;;
      --fail-fast) fail_fast=1 && export GTEST_FAIL_FAST=1 ;;
      *) die "test has no option \"$1\"; expected --exhaustive or --fail-fast" ;;
    esac
    shift
  done
  need_environment native
  if [[ ${WGEMM_TEST_GPU:-0} == 0 ]]; then
    say "Testing on lavapipe, a driver that runs on the CPU. WGEMM_TEST_GPU=1 tests on the GPU."
    force_lavapipe
  else
    say "Testing on this machine's own Vulkan drivers."
    use_vulkan_loader
  fi
  (($# > 0)) || give_head_start
  run_parts test "cpp js browser llama" "$@"
}
