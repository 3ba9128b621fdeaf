// Builds the package into dist/: one module with the WebAssembly core inside, and its types.
// Usage: node scripts/build.mjs [wgemm.wasm]
import { execSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync } from "node:fs";
import { gzipAsync } from "@gfx/zopfli";
import { build } from "esbuild";

const wasm = readFileSync(process.argv[2] ?? "../build/wasm/wgemm.wasm");
// Zopfli writes ordinary gzip, 5% smaller than zlib's.
const gzipped = Buffer.from(await gzipAsync(wasm, { numiterations: 3 }));

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/index.ts"],
  outfile: "dist/wgemm.js",
  bundle: true,
  format: "esm",
  target: "es2022",
  // Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  // Compressed first, as base64 would hide the module's repetitions from a server's compression.
  define: { EMBEDDED_WASM: JSON.stringify(gzipped.toString("base64")) },
  banner: { js: "/*! wgemm (MIT), with fmt, nlohmann/json and Emscripten's runtime (all MIT) */" },
});
execSync("tsc --noEmit false --noEmitOnError --declaration --emitDeclarationOnly --outDir dist", {
  stdio: "inherit",
});
copyFileSync("../LICENSE", "LICENSE");
copyFileSync("../docs/javascript.md", "README.md");
