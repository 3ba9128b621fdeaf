// The tarball, installed in an empty folder.
import { execFileSync, spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { afterAll, describe, expect, test } from "vitest";
import { examplesIn, firstExample, installTarball, packageRoot } from "./node/tarball.ts";

const { folder, tarball, gzippedBytes, run, write } = installTarball();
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

test("the README links to no file, and names the manual's pages in their place", () => {
  const readme = readFileSync(join(installed, "README.md"), "utf8");
  expect(readme.match(/\]\((?!#|https:).*?\)/g)).toBeNull();
  const pages = readme.match(/docs\/[\w-]+\.md/g) ?? [];
  expect(pages).toContain("docs/problems.md");
  expect(pages.filter((page) => !existsSync(join(packageRoot, "..", page)))).toEqual([]);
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

test("the plugin's types do not import TensorFlow.js", () => {
  const types = readFileSync(join(installed, "dist/tfjs.d.ts"), "utf8");
  expect(types.match(/from ".*"/g)).toEqual(['from "./index.js"']);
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

test("dist/wgemm.js alone is the whole library", () => {
  cpSync(join(installed, "dist/wgemm.js"), join(folder, "alone.mjs"));
  const program = `import { useWgemm } from "./alone.mjs";
    console.log(typeof useWgemm);
    ${firstExample.replace('"wgemm"', '"./alone.mjs"')}`;
  expect(run("node", [write("uses_alone.mjs", program)])).toMatch(/^function\n.*4, 5, 10, 11/s);
});

describe.each([
  { resolution: "node16", module: "node16" },
  { resolution: "nodenext", module: "nodenext" },
  { resolution: "bundler", module: "esnext" },
])("its types, under the resolution $resolution,", ({ resolution, module }) => {
  function errorsIn(program: string, ...flags: string[]): string {
    const tsc = join(packageRoot, "node_modules/.bin/tsc");
    const modules = ["--module", module, "--moduleResolution", resolution];
    const args = ["--strict", "--noEmit", ...modules, ...flags, write("typed.mts", program)];
    const { status, output } = spawnSync(tsc, args, { cwd: folder, encoding: "utf8" });
    return status === 0 ? "" : `status ${status}: ${output?.join("")}`;
  }

  test("stand alone, also without Float16Array", () => {
    const program = `
      import { type Context, upTo } from "wgemm";
      import { type PluginStats, type TensorFlow, useWgemm } from "wgemm/tfjs";
      export async function use(context: Context): Promise<Float32Array> {
        const a = { data: new Float32Array(4), shape: [2, 2] };
        await context.compile({ op: "matmul", a: { shape: [upTo(2), 2] }, b: { shape: [2, 2] } });
        using op = context.compileSync({ op: "matmul", a: { shape: [2] }, b: { shape: [2] } });
        await op.ready;
        // @ts-expect-error: no such activation
        await context.matmul(a, a, { activation: "swish" });
        return (await context.matmul(a, a)).data;
      }
      export async function plug(tf: TensorFlow): Promise<PluginStats> {
        // @ts-expect-error: not a table
        await useWgemm(tf, { tuning: 1 });
        return (await useWgemm(tf, { precision: { winograd: true } })).stats;
      }`;
    expect(errorsIn(program, "--lib", "es2022,dom")).toBe("");
  });

  test("take TensorFlow.js's namespace", () => {
    const program = `
      import * as tf from "@tensorflow/tfjs-core";
      import { loadTuning } from "wgemm";
      import { useWgemm } from "wgemm/tfjs";
      export const calls: number = (await useWgemm(tf, { tuning: await loadTuning() })).stats.wgemm;
      // @ts-expect-error: not the namespace
      await useWgemm(tf.backend());`;
    // TensorFlow.js's own types declare WebGPU a second time.
    expect(errorsIn(program, "--skipLibCheck")).toBe("");
  });
});

// `./run check npm` tries the true build, which takes minutes.
describe("from a git URL", () => {
  const manifestIn = (path: string) => JSON.parse(readFileSync(join(path, "package.json"), "utf8"));
  const builds = `mkdir dist && cp "${tarball}" dist`;

  /** A repository with the root's manifest, in which `script` stands in for `./run`. */
  function repositoryWith(script: string): string {
    const repository = mkdtempSync(join(folder, "repository-"));
    for (const file of ["package.json", ".gitignore", "README.md", "js/scripts/prepare.mjs"]) {
      cpSync(join(packageRoot, "..", file), join(repository, file));
    }
    writeFileSync(join(repository, "run"), `set -eu\n${script}\n`);
    const settings = ["user.name=wgemm", "user.email=", "commit.gpgsign=false"];
    const git = (...args: string[]) =>
      run("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], repository);
    git("init");
    git("add", "--all");
    git("commit", "--message=Snapshot");
    return repository;
  }

  function install(script: string, flags: string[] = [], variables = {}): string {
    const project = mkdtempSync(join(folder, "project-"));
    const url = `git+file://${repositoryWith(script)}`;
    const env = { ...process.env, npm_config_cache: project, WGEMM_CACHE: "", ...variables };
    const args = ["install", "--prefix", project, "--offline", "--no-audit", ...flags, url];
    execFileSync("npm", args, { cwd: project, env, stdio: "pipe" });
    return join(project, "node_modules/wgemm");
  }

  test("the root's manifest agrees with the package's, and leaves other folders alone", () => {
    const { description, files, scripts, ...shared } = manifestIn(join(packageRoot, ".."));
    const { name, version, license, engines } = manifestIn(packageRoot);
    // Node and bundlers would apply `type`, `exports` or `sideEffects` to the whole checkout.
    expect(shared).toEqual({ name, version, license, engines, private: true });
  });

  test("npm installs the tarball's files, and keeps its own settings from the build", () => {
    const script = `[[ ! -v npm_config_omit && ! -v npm_config_prefix ]] || exit 1
      [[ $npm_config_offline == true && $npm_config_include == dev* ]] || exit 1
      ${builds}`;
    expect(run("diff", ["--recursive", installed, install(script, ["--omit=dev"])])).toBe("");
  });

  test("WGEMM_CACHE keeps what the build puts in .cache", () => {
    const WGEMM_CACHE = join(folder, "cache");
    install(`echo kept >.cache/tool\n${builds}`, [], { WGEMM_CACHE });
    expect(readFileSync(join(WGEMM_CACHE, "tool"), "utf8")).toBe("kept\n");
    expect(() => install(builds, [], { WGEMM_CACHE: "cache" })).toThrow(/an absolute path/);
  });

  test("what cannot be built gives the reason, and points to the tarball", () => {
    expect(() => install("echo no micromamba >&2; exit 1")).toThrow(/no micromamba.*the tarball/s);
    expect(() => install(builds, ["--global"])).toThrow(/global install.*the tarball/s);
    const mac = write(
      "mac.mjs",
      'Object.defineProperty(process, "platform", { value: "darwin" });',
    );
    const prepare = join(repositoryWith(builds), "js/scripts/prepare.mjs");
    expect(() => run("node", ["--import", `./${mac}`, prepare])).toThrow(/darwin.*the tarball/s);
  });

  test.each([
    { outcome: "succeeds", script: builds, status: 0 },
    { outcome: "fails", script: "exit 1", status: 1 },
  ])("a build that $outcome leaves no tools in npm's cache", ({ outcome, script, status }) => {
    const clone = join(folder, `_cacache/tmp/git-clone-${outcome}`);
    cpSync(repositoryWith(`mkdir -p .cache/env\n${script}`), clone, { recursive: true });
    const env = { ...process.env, WGEMM_CACHE: "" };
    expect(spawnSync("node", ["js/scripts/prepare.mjs"], { cwd: clone, env }).status).toBe(status);
    expect(existsSync(join(clone, ".cache"))).toBe(false);
  });

  test("npm install in a checkout overwrites nothing", () => {
    const checkout = repositoryWith(builds);
    const args = ["install", "--offline", "--no-audit"];
    expect(() => run("npm", args, checkout)).toThrow(/serves only.*the tarball/s);
    expect(run("git", ["status", "--short"], checkout)).toBe("");
  });
});
