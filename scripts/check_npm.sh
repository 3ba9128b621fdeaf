# shellcheck shell=bash
# `./run check npm`: the package as its users install it. Sourced by ./run.

: "${root:?}" "${envs:?}"

use_tarball() {
  echo '{}' >package.json
  quietly with_js_tools npm install --offline --no-audit --no-fund "$root"/dist/wgemm-*.tgz
  expect_output "Permission is hereby granted" cat node_modules/wgemm/dist/licenses/fmt/LICENSE
  expect_output ^tiled with_js_tools node --input-type=module --eval '
    import { createPlanner } from "wgemm";
    const square = { shape: [512, 512] };
    console.log((await createPlanner({ op: "matmul", a: square, b: square })).plan().run.kernel);'
}

check_npm() {
  package_npm
  outside use_tarball
}
