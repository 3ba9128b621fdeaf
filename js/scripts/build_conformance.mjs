// Bundles test/node/conformance.ts and the built package into build/conformance/run.mjs.
import { cpSync, rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("build/conformance", { recursive: true, force: true });
await build({
  entryPoints: ["test/node/conformance.ts"],
  outfile: "build/conformance/run.mjs",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  alias: { wgemm: "./dist/wgemm.js" },
  external: ["webgpu"],
});
cpSync("../tests/corpus", "build/conformance/corpus", { recursive: true });
