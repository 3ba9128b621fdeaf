// Builds the benchmark into dist/. With --pack, into a folder that needs only Node 20.
// Usage: node scripts/build.mjs [--pack]
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

const pack = process.argv[2] === "--pack" && "../build/bench-pack";
const outdir = `${pack || "."}/dist`;
const manifest = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));

const { dependencies, optionalDependencies } = manifest(".");
const packages = Object.keys({ ...dependencies, ...optionalDependencies });
const installed = packages.filter((name) => existsSync(`node_modules/${name}`));
const versions = { wgemm: manifest("../js").version };
for (const name of installed) versions[name] = manifest(`node_modules/${name}`).version;

/** What cannot be bundled, and its files for this platform. */
const { platform, arch } = process;
const native = {
  webgpu: ["index.js", "LICENSE.md", `dist/${platform}-${arch}`],
  "onnxruntime-node": ["dist", `bin/napi-v6/${platform}/${arch}`],
  "onnxruntime-common": ["dist/cjs"],
};
const isBundled = (name) => pack && installed.includes(name) && !(name in native);
const alias = { wgemm: "../js/dist/wgemm.js", "wgemm/tfjs": "../js/dist/tfjs.js" };

rmSync(pack || outdir, { recursive: true, force: true });
await build({
  entryPoints: ["src/main.ts", "src/worker.ts", "src/selection/main.ts", "src/selection/worker.ts"],
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  alias,
  loader: { ".wgsl": "text" },
  external: packages.filter((name) => !isBundled(name)),
  define: { VERSIONS: JSON.stringify(versions) },
  // Bundled CommonJS still asks for Node's own modules this way.
  banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
});
await build({
  entryPoints: ["src/page.ts"],
  outdir: `${outdir}/page`,
  bundle: true,
  splitting: true,
  format: "esm",
  alias,
  loader: { ".wgsl": "text" },
  external: packages.filter((name) => !installed.includes(name)),
  define: { VERSIONS: JSON.stringify(versions) },
});
cpSync("src/page.html", `${outdir}/page/index.html`);
if (installed.includes("onnxruntime-web")) {
  // It looks for this beside its script.
  const wasm = "ort-wasm-simd-threaded.asyncify.wasm";
  cpSync(`node_modules/onnxruntime-web/dist/${wasm}`, `${outdir}/page/${wasm}`);
}
cpSync("pytorch", `${outdir}/pytorch`, { recursive: true });
cpSync("host/cases.json", `${outdir}/host_cases.json`);

if (pack) {
  cpSync("package.json", `${pack}/package.json`);
  for (const [name, files] of Object.entries(native)) {
    if (!existsSync(`node_modules/${name}`)) continue;
    for (const file of ["package.json", ...files]) {
      cpSync(`node_modules/${name}/${file}`, `${pack}/node_modules/${name}/${file}`, {
        recursive: true,
      });
    }
  }
}
