// Drivers and browsers whose subgroup matrices differ from lavapipe's, staged by rewriting the WGSL.
import { describe, expect, test, vi } from "vitest";
import { type Context, createContext, createPlanner, type Matmul, requestDevice } from "wgemm";
import { familyOf, jobsOf } from "./corpus/case.ts";
import { runCase } from "./corpus/runner.ts";
import { lavapipe, requestNamelessDevice } from "./node/dawn.ts";
import { asF16, integers, wgemmError } from "./node/suite.ts";
import { CASES_A_ROUND, propertyCases } from "./property/cases.ts";

const gpu = lavapipe();
const f16 = { dtype: "f16", shape: [256, 256] } as const;
const problem: Matmul = { op: "matmul", a: f16, b: f16 };
const kernel = "subgroup_matrix";

type Rewrite = (code: string) => string;

function rewriteShaders(device: GPUDevice, rewrite: Rewrite) {
  const create = device.createShaderModule.bind(device);
  return vi
    .spyOn(device, "createShaderModule")
    .mockImplementation(({ code }) => create({ code: rewrite(code) }));
}

async function contextWith(rewrite: Rewrite, backend = "vulkan") {
  const { device, adapter } = await requestNamelessDevice(gpu);
  Object.assign(adapter.info, { backend });
  const compiles = rewriteShaders(device, rewrite);
  return { context: await createContext(device, { adapter }), compiles };
}

/** Checks an exact product, and gives the family that ran it. */
async function multiply(context: Context): Promise<string> {
  const size = 256;
  const [a, b] = [integers(size, size), integers(size, 2 * size)];
  const { data, kernel } = await context.matmul(asF16(a), asF16(b), { outDType: "f32" });
  const expected = new Float32Array(data.length);
  for (let i = 0; i < size; i++) {
    for (let k = 0; k < size; k++) {
      for (let j = 0; j < 2 * size; j++) {
        expected[i * 2 * size + j] += a.data[i * size + k] * b.data[k * 2 * size + j];
      }
    }
  }
  expect(data.filter((sum, i) => sum !== expected[i])).toHaveLength(0);
  return familyOf(kernel);
}

/** A driver that misreads a stride, as Mali's do. WGSL refuses one as short as theirs would be. */
const shortStrides: Rewrite = (code) => code.replace(/&vectors, offset, [AB]_PITCH/g, "$& - 1u");
/** A driver that takes every offset for a multiple of 128 bytes, as Direct3D 12 may. */
const alignedOffsets: Rewrite = (code) =>
  code.replace(/&(vectors|\w+_tile), offset/g, "$& / 8u * 8u");

describe("the known-answer check", () => {
  test("runs once, and lets sound matrices through", async () => {
    const { context, compiles } = await contextWith((code) => code);
    const submits = vi.spyOn(context.device.queue, "submit");
    const [op] = await Promise.all([context.compile(problem), context.compile(problem)]);
    expect(familyOf(op.plan().run.kernel)).toBe(kernel);
    expect(compiles).toHaveBeenCalledTimes(op.planner.shaders.length + 2);
    expect(context.pipelineCount).toBe(op.planner.shaders.length);
    expect(submits).toHaveBeenCalled();

    submits.mockClear();
    await context.compile({ ...problem, transB: true });
    expect(submits).not.toHaveBeenCalled();
    expect(await multiply(context)).toBe(kernel);
  });

  test("does not run for a problem that uses no matrices", async () => {
    const { context } = await contextWith((code) => code);
    const submits = vi.spyOn(context.device.queue, "submit");
    await context.compile(problem, { kernel: "naive" });
    expect(submits).not.toHaveBeenCalled();
  });

  test("hands over to the plain kernels if strides are misread, and explain tells why", async () => {
    const { context, compiles } = await contextWith(shortStrides);
    expect(await multiply(context)).toBe("tiled");

    compiles.mockClear();
    expect((await context.compile(problem)).explain()).toContainEqual(
      expect.objectContaining({
        kernel: expect.stringMatching(/^subgroup_matrix/),
        applies: false,
        reason: expect.stringMatching(/gave a wrong result: .* known-answer test/),
      }),
    );
    expect(compiles.mock.calls.filter(([{ code }]) => code.includes("subgroupMatrix"))).toEqual([]);
    await expect(context.compile(problem, { kernel })).rejects.toEqual(
      wgemmError("compile-failed", /gave a wrong result.* known-answer test/),
    );
  });

  test.each<[string, Rewrite]>([
    ["a by columns", (code) => code.replace("<Left, col_major>", "<Left, row_major>")],
    ["b by columns", (code) => code.replace("<Right, col_major>", "<Right, row_major>")],
    ["the store", (code) => code.replace("Store<row_major>", "Store<col_major>")],
    ["offsets", alignedOffsets],
  ])("finds a fault in %s", async (_, rewrite) => {
    const { context } = await contextWith(rewrite);
    await expect(context.compile(problem, { kernel })).rejects.toEqual(
      wgemmError("compile-failed", /known-answer test/),
    );
  });
});

describe("on Direct3D 12", async () => {
  const { context } = await contextWith(alignedOffsets, "D3D12");
  const withF16Sums = { ...problem, precision: { f16Sums: true } };

  test("matrices start on 128 bytes, with sums of either type", async () => {
    expect(await multiply(context)).toBe(kernel);
    const op = await context.compile(withF16Sums, { kernel: `${kernel}:bits=16x16` });
    expect(op.explain().filter(({ reason }) => reason.includes("wrong result"))).toEqual([]);
  });

  const jobs = jobsOf(propertyCases(0, CASES_A_ROUND)).filter(
    (job) => familyOf(job.kernel) === kernel && job.device === "adapter",
  );
  test.each(jobs)("$name", async ({ testCase, kernel: forced }) => {
    expect([...(await runCase(context, testCase, forced))]).toEqual([kernel]);
  });

  test("attention's tiles are aligned too", async () => {
    const heads = (tokens: number) => ({ dtype: "f16", shape: [1, 2, tokens, 16] }) as const;
    const { kernel: ran, verification } = await context.measure(
      { op: "attention", q: heads(20), k: heads(50), v: heads(50) },
      { kernel: `${kernel}:tile=16x16x16,subgroups=2,split=0`, seconds: 0, samples: 0 },
    );
    expect([familyOf(ran), verification.checked, verification.failures]).toEqual([kernel, 640, 0]);
  });
});

describe("under the proposal's standard names", async () => {
  const draft = "chromium-experimental-subgroup-matrix";
  const standard = "subgroup-matrix";
  const rename = (names: Iterable<string>, from: string, to: string) =>
    [...names].map((name) => (name === from ? to : name)) as GPUFeatureName[];
  const showStandardName = (target: GPUAdapter | GPUDevice) =>
    Object.defineProperty(target, "features", {
      value: new Set(rename(target.features, draft, standard)),
    });

  const real = (await gpu.requestAdapter()) as GPUAdapter;
  const request = real.requestDevice.bind(real);
  showStandardName(real);
  vi.spyOn(real, "requestDevice").mockImplementation(async ({ requiredFeatures = [] } = {}) => {
    const device = await request({ requiredFeatures: rename(requiredFeatures, standard, draft) });
    showStandardName(device);
    return device;
  });
  const { device, adapter } = await requestDevice({
    gpu: { requestAdapter: async () => real } as GPU,
  });
  rewriteShaders(device, (code) =>
    code
      .replaceAll("chromium", "unknown name")
      .replace("enable subgroup_matrix;", "enable chromium_experimental_subgroup_matrix;")
      .replace("subgroup_matrix_uniformity", "chromium.$&"),
  );
  const context = await createContext(device, { adapter });

  test("the feature is requested, and its kernels run", async () => {
    expect(context.caps).toMatchObject({ subgroupMatrix: true, standardMatrixNames: true });
    const ones = asF16({ data: new Float32Array(32 * 32).fill(1), shape: [32, 32] });
    const { data } = await context.matmul(ones, ones, { kernel, outDType: "f32" });
    expect(new Set(data)).toEqual(new Set([32]));
    const { shaders } = await createPlanner(problem, context.caps, { kernel });
    expect(shaders[0].source).toContain("diagnostic(off, subgroup_matrix_uniformity);");
  });

  test("the matrices' peak is measured", async () => {
    const { peaks } = await context.sweep({ size: 16, rungs: ["naive"], seconds: 0.01 });
    expect(peaks.matrixFlopsPerSecond).toBeGreaterThan(0);
  });
});
