// Builds the package into dist/: one module with the WebAssembly core inside, and its types.
// Usage: node scripts/build.mjs [wgemm.wasm]
import { execSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipAsync } from "@gfx/zopfli";
import { build } from "rolldown";
import { dts } from "rolldown-plugin-dts";

const wasm = readFileSync(process.argv[2] ?? "../build/wasm/wgemm.wasm");
// Zopfli writes ordinary gzip, 5% smaller than zlib's.
const gzipped = Buffer.from(await gzipAsync(wasm, { numiterations: 30, blocksplittingmax: 0 }));

const DECLARATIONS = "build/declarations";
for (const folder of ["dist", DECLARATIONS]) rmSync(folder, { recursive: true, force: true });

// Functions and classes keep their names, for stack traces.
const keepNames = { function: true, class: true };
await build({
  input: "src/bundle.ts",
  transform: {
    target: "es2022",
    // Compressed first, as base64 would hide the module's repetitions from a server's compression.
    define: { EMBEDDED_WASM: JSON.stringify(gzipped.toString("base64")) },
  },
  output: {
    file: "dist/wgemm.js",
    minify: { mangle: { keepNames }, compress: { keepNames, target: "es2022" } },
    comments: false,
    postBanner: "/*! wgemm (MIT), with fmt, nlohmann/json and Emscripten's runtime (all MIT) */",
  },
});
writeFileSync("dist/tfjs.js", 'export { useWgemm } from "./wgemm.js";\n');

const emit = "--noEmit false --noEmitOnError --declaration --emitDeclarationOnly";
execSync(`tsc ${emit} --outDir ${DECLARATIONS}`, { stdio: "inherit" });
// Bundling leaves out the declarations that no public type reaches.
await build({
  input: `${DECLARATIONS}/index.d.ts`,
  plugins: [dts({ dtsOnly: true, generator: "oxc" })],
  experimental: { attachDebugInfo: "none" },
  output: { dir: "dist" },
});
const pluginTypes = readFileSync(`${DECLARATIONS}/tfjs/index.d.ts`, "utf8");
writeFileSync("dist/tfjs.d.ts", pluginTypes.replace('"../index.js"', '"./index.js"'));
copyFileSync("../LICENSE", "LICENSE");

// The package has no other page of the manual, so a link to one would be dead.
const manual = readFileSync("../docs/javascript.md", "utf8");
const linkToPage = /\[([^[\]]+)\]\(([\w-]+\.md)[^)]*\)/g;
writeFileSync("README.md", manual.replace(linkToPage, "$1 (`docs/$2` in the source)"));
