// The tarball, installed in an empty folder.
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { afterAll, expect, test } from "vitest";
import { examplesIn, firstExample, installTarball, packageRoot } from "./node/tarball.ts";

const { folder, gzippedBytes, run, write } = installTarball();
afterAll(() => rmSync(folder, { recursive: true }));
const installed = join(folder, "node_modules/wgemm");
for (const name of ["node_modules/webgpu", "node_modules/@tensorflow"]) {
  symlinkSync(join(packageRoot, name), join(folder, name));
}

const plansWithoutGpu = `
  import { createPlanner } from "wgemm";
  const square = { shape: [512, 512] };
  const planner = await createPlanner({ op: "matmul", a: square, b: square });
  console.log(planner.plan().run.kernel);`;

test("the package is at most 350 kB gzipped, and depends on nothing", () => {
  expect(gzippedBytes).toBeLessThanOrEqual(350_000);
  const manifest = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  expect(Object.keys(manifest).filter((key) => /dependencies/i.test(key))).toEqual([
    "devDependencies",
  ]);
  // So a plain script tag can load it from anywhere.
  const module = readFileSync(join(installed, "dist/wgemm.js"), "utf8");
  expect(module).not.toMatch(/^import\b|\bimport[(.]|\brequire\(|\bfetch\(/m);
});

test("the README's example runs", () => {
  expect(run("node", [write("first.mjs", firstExample)])).toContain("4, 5, 10, 11");
});

test("the manual's examples run, and the process ends by itself", () => {
  const examples = examplesIn(join(installed, "README.md"));
  const program = `${examples.join("\n")}
    device.addEventListener("uncapturederror", ({ error }) => console.log(error.message));
    await device.queue.onSubmittedWorkDone();`;
  expect(run("node", [write("manual.mjs", program)])).toBe(
    "[ 2, 2 ] Float32Array(4) [ 4, 5, 10, 11 ]\ntrue\n",
  );
});

test("the examples for engines run", () => {
  const examples = examplesIn(join(packageRoot, "../docs/engines.md"));
  const output = run("node", [write("engines.mjs", examples.join("\n"))]);
  expect(output).toBe("1 of 2\n2 of 2\n512 512 512 0\n");
});

test("the example of weights runs", () => {
  const examples = examplesIn(join(packageRoot, "../docs/weights.md"));
  expect(run("node", [write("weights.mjs", examples.join("\n"))])).toBe("1792\n");
});

test("the examples of attention run", () => {
  const examples = examplesIn(join(packageRoot, "../docs/attention.md"));
  const program = `${examples.join("\n")}
    const staging = device.createBuffer({ size: 2 * D, usage: 1 | 8 });
    const copier = device.createCommandEncoder();
    copier.copyBufferToBuffer(out, 0, staging, 0, 2 * D);
    device.queue.submit([copier.finish()]);
    await staging.mapAsync(1);
    console.log(new Uint16Array(staging.getMappedRange()).every((x) => x === toF16([0.5])[0]));`;
  expect(run("node", [write("attention.mjs", program)])).toBe("2 2.5\ntrue\n");
});

test("the example of TensorFlow.js runs", () => {
  const navigator = `import { create, globals } from "webgpu";
    Object.assign(globalThis, globals);
    Object.defineProperty(globalThis, "navigator", { value: { gpu: create([]), userAgent: "" } });`;
  const examples = examplesIn(join(packageRoot, "../docs/tfjs.md"));
  const first = ["--import", `./${write("navigator.mjs", navigator)}`];
  expect(run("node", [...first, write("tfjs.mjs", examples.join("\n"))])).toBe(
    "11\n{ wgemm: 1, stock: 1, reasons: { compiling: 1 } }\n",
  );
});

test("the plugin's types take TensorFlow.js's namespace, and do not import it", () => {
  const types = readFileSync(join(installed, "dist/tfjs.d.ts"), "utf8");
  expect(types.match(/from ".*"/g)).toEqual(['from "./index.js"']);
  const program = `
    import * as tf from "@tensorflow/tfjs-core";
    import { loadTuning } from "wgemm";
    import { useWgemm } from "wgemm/tfjs";
    export const calls: number = (await useWgemm(tf, { tuning: await loadTuning() })).stats.wgemm;
    // @ts-expect-error: not the namespace
    await useWgemm(tf.backend());
    // @ts-expect-error: not a table
    await useWgemm(tf, { tuning: 1 });`;
  // TensorFlow.js's own types declare WebGPU a second time.
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--skipLibCheck"];
  const tsc = join(packageRoot, "node_modules/.bin/tsc");
  expect(run(tsc, [...flags, write("plugin.mts", program)])).toBe("");
});

test("the README's example is the manual's first", () => {
  const [first] = examplesIn(join(installed, "README.md"));
  expect(firstExample).toBe(first);
});

test("it works in a worker", () => {
  write("worker.mjs", plansWithoutGpu);
  const main = `import { Worker } from "node:worker_threads"; new Worker("./worker.mjs");`;
  expect(run("node", [write("main.mjs", main)])).toMatch(/^tiled/);
});

test("it works after Vite has bundled it, with no settings for it", async () => {
  const input = join(folder, write("app.js", plansWithoutGpu));
  const rolldownOptions = { input, output: { entryFileNames: "app.mjs" } };
  await build({ root: folder, configFile: false, logLevel: "warn", build: { rolldownOptions } });
  expect(run("node", ["dist/app.mjs"])).toMatch(/^tiled/);
});

test("without a browser, storage says that there is none", () => {
  const program = `import { loadTuning } from "wgemm";
    await loadTuning().catch(({ code, message }) => console.log(code, message));`;
  expect(run("node", [write("storage.mjs", program)])).toMatch(/^not-applicable .*storage/);
});

test("its types stand alone, also without Float16Array", () => {
  const program = `
    import { type Context, upTo } from "wgemm";
    export async function use(context: Context): Promise<Float32Array> {
      const a = { data: new Float32Array(4), shape: [2, 2] };
      await context.compile({ op: "matmul", a: { shape: [upTo(2), 2] }, b: { shape: [2, 2] } });
      using op = context.compileSync({ op: "matmul", a: { shape: [2] }, b: { shape: [2] } });
      await op.ready;
      // @ts-expect-error: no such activation
      await context.matmul(a, a, { activation: "swish" });
      return (await context.matmul(a, a)).data;
    }`;
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--lib", "es2022,dom"];
  const tsc = join(packageRoot, "node_modules/.bin/tsc");
  expect(run(tsc, [...flags, write("use.mts", program)])).toBe("");
});
