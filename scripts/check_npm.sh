# shellcheck shell=bash
# `./run check npm`: the package as its users install it. Sourced by ./run.

: "${root:?}" "${envs:?}"

max_tarball_bytes=350000

# use_npm_package FOLDER SOURCE installs it in a new project, and runs the README's first example.
use_npm_package() (
  mkdir "$1"
  cd "$1" || exit
  echo '{}' >package.json
  # As on a server. A build from git must not hand that on to the install of its own tools.
  quietly with_js_tools npm install --omit=dev --prefer-offline --no-audit --no-fund "$2"
  expect_output ^wgemm$ ls node_modules
  expect_output "Permission is hereby granted" cat node_modules/wgemm/dist/licenses/fmt/LICENSE

  ln -s "$root/js/node_modules/webgpu" node_modules/
  awk '/^```/ && inside { exit } inside; /^```js$/ { inside = 1 }' "$root/README.md" >first.mjs
  with_js_tools expect_output "4, 5, 10, 11" node first.mjs
)

use_npm_packages() {
  snapshot_checkout
  use_npm_package from_tarball "$root"/dist/wgemm-*.tgz
  say "Installing from a git URL, which builds the package again (a few minutes)..."
  WGEMM_CACHE=$root/.cache use_npm_package from_git "git+file://$PWD/wgemm.git"
  quietly diff --recursive --brief from_{tarball,git}/node_modules/wgemm
  say "passed: the git URL gives the tarball's files"
}

check_npm() {
  local bytes
  package_npm
  bytes=$(stat --format=%s "$root"/dist/wgemm-*.tgz)
  ((bytes <= max_tarball_bytes)) || die "the tarball has $bytes bytes; the limit is $max_tarball_bytes."
  say "passed: the tarball has $bytes bytes"
  outside use_npm_packages
}
