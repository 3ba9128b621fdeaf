// TensorFlow.js on lavapipe, and its own tests, both from its npm packages.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type * as core from "@tensorflow/tfjs-core";
import { build, type Plugin } from "esbuild";
import { expect } from "vitest";
import { globals } from "webgpu";
import { lavapipe } from "./dawn.ts";
import { packageRoot } from "./tarball.ts";

export interface Spec {
  name: string;
  run(): Promise<void>;
}

/** Their helper would start Jasmine, and a new backend for each suite. */
const withoutJasmine: Plugin = {
  name: "without Jasmine",
  setup(bundler) {
    bundler.onLoad({ filter: /jasmine_util\.js$/ }, () => ({
      contents: `export const ALL_ENVS = {};
        export const describeWithFlags = (name, _, body) => describe(name, body);`,
    }));
  },
};

/** Offers the few of Jasmine's globals that these tests use. */
function collectSpecs(): Spec[] {
  const specs: Spec[] = [];
  let suite = { name: "", setUps: [] as (() => void)[] };
  Object.assign(globalThis, {
    expect: (...values: unknown[]) => (values.length > 0 ? expect(values[0]) : { nothing() {} }),
    describe(name: string, body: () => void) {
      suite = { name, setUps: [] };
      body();
    },
    beforeEach: (setUp: () => void) => suite.setUps.push(setUp),
    it(title: string, body: () => unknown) {
      const { name, setUps } = suite;
      const run = async () => {
        for (const setUp of setUps) setUp();
        await body();
      };
      specs.push({ name: `${name}: ${title}`, run });
    },
  });
  return specs;
}

/**
 * The gradients and the tests are only published as modules for a bundler.
 *
 * @param testFiles Under `dist/ops`, without `_test.js`.
 */
export async function loadTfjs(testFiles: string[] = []) {
  const navigator = { gpu: lavapipe(), userAgent: "" };
  Object.defineProperty(globalThis, "navigator", { value: navigator });
  Object.assign(globalThis, globals);
  const specs = collectSpecs();
  const imports = [
    "backend-webgpu",
    "backend-cpu",
    "core/dist/register_all_gradients",
    "core/dist/public/chained_ops/register_all_chained_ops",
    ...testFiles.map((file) => `core/dist/ops/${file}_test`),
  ].map((path) => `import "@tensorflow/tfjs-${path}";`);
  const contents = ['export * from "@tensorflow/tfjs-core";', ...imports].join("\n");
  const folder = mkdtempSync(join(tmpdir(), "wgemm-"));
  try {
    const outfile = join(folder, "tfjs.cjs");
    await build({
      stdin: { contents, resolveDir: packageRoot },
      outfile,
      bundle: true,
      platform: "node",
      mainFields: ["module", "main"],
      // The package says that its tests have no side effects.
      ignoreAnnotations: true,
      plugins: [withoutJasmine],
    });
    const tf: typeof core = process.getBuiltinModule("module").createRequire(outfile)(outfile);
    // Among other things, this checks every kernel for leaked tensors.
    tf.env().set("IS_TEST", true);
    expect(await tf.setBackend("webgpu")).toBe(true);
    return { tf, specs };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function deviceOf(tf: typeof core): GPUDevice {
  return (tf.backend() as unknown as { device: GPUDevice }).device;
}

/** Fails if WebGPU refuses anything meanwhile, as TensorFlow.js would not notice. */
export async function withoutGpuErrors(device: GPUDevice, body: () => Promise<void>) {
  device.pushErrorScope("validation");
  try {
    await body();
  } finally {
    expect((await device.popErrorScope())?.message).toBeUndefined();
  }
}
