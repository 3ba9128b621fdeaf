// The planner, as a host with buffers of its own uses it.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  type Binding,
  type Conv2d,
  createPlanner,
  type DeviceCaps,
  type Dim,
  type Dispatch,
  type DType,
  type Epilogue,
  type Failure,
  type FilterLayout,
  type FloatType,
  type Layout,
  type Limits,
  type Matmul,
  type MatrixConfig,
  type Operands,
  type Options,
  type Output,
  type Padding,
  type Placement,
  type Plan,
  type Planner,
  type Precision,
  type Problem,
  type Quantization,
  type Resources,
  type Shader,
  type Sizes,
  type Slot,
  type Stage,
  type Tensor,
  upTo,
  type Verdict,
} from "wgemm";
import { failure, same } from "./setup.mjs";

const slots: Slot[] = [
  "a",
  "b",
  "scales",
  "zeroPoints",
  "bias",
  "addend",
  "out",
  "scratch",
  "parameters",
];
const square: Matmul = { op: "matmul", a: { shape: [256, 256] }, b: { shape: [256, 256] } };

function checkStage(stage: Stage, shaders: readonly Shader[]): void {
  const dispatches: Dispatch[] = stage.dispatches;
  assert.ok(dispatches.length > 0 && stage.parameters.every(Number.isInteger));
  for (const { shader, workgroups, bindings } of dispatches) {
    const types: GPUBufferBindingType[] = shaders[shader]?.bindings ?? [];
    assert.ok(shaders[shader]?.source.includes("main") && shaders[shader].label !== "");
    assert.ok(workgroups > 0 && bindings.length === types.length);
    const isValid = ({ slot, offset, size }: Binding) =>
      slots.includes(slot) && offset >= 0 && size > 0;
    assert.ok(bindings.every(isValid));
  }
}

test("stages, plans and verdicts", async () => {
  const rows: Dim = upTo(8);
  const planner: Planner = await createPlanner({
    op: "matmul",
    a: { shape: [rows, 16] },
    b: { shape: [16, 4] },
    constantB: true,
  });
  const pack = planner.pack({ buffer: 1, bufferBytes: 256 });
  checkStage(pack, planner.shaders);

  const operands: Operands<Placement> = {
    a: {
      buffer: 2,
      bufferBytes: 448,
      storageUsage: true,
      offset: 256,
      shape: [3, 16],
      strides: undefined,
    },
    b: { buffer: 3, bufferBytes: pack.outBytes, packing: planner.packing },
    bias: undefined,
    out: { buffer: 4, bufferBytes: 48 },
  };
  const run = planner.run(operands);
  checkStage(run, planner.shaders);
  const dtype: DType = run.outDType;
  assert.deepEqual([dtype, run.outShape, run.outBytes], ["f32", [3, 4], 48]);

  const a: Sizes = { shape: [3, 16] };
  const plan: Plan = planner.plan({ a });
  checkStage(plan.pack, plan.shaders);
  checkStage(plan.run, plan.shaders);
  const bytes = plan.bufferBytes;
  same(
    [plan.version, bytes.a, bytes.b, bytes.out, bytes.scratch],
    [1, 192, 256, 48, plan.run.scratchBytes],
  );
  same([bytes.scales, bytes.zeroPoints, bytes.bias, bytes.addend], [0, 0, 0, 0]);
  same(planner.plan().run.outShape, [8, 4]);

  const best: Verdict | undefined = planner.explain({ a })[0];
  assert.ok(best?.chosen && best.applies && best.kernel === plan.run.kernel);
  const { threads, sumsPerThread, workgroupBytes }: Resources = best.resources;
  assert.ok(best.estimatedSeconds > 0 && best.reason !== "");
  assert.ok(threads > 0 && sumsPerThread > 0 && workgroupBytes >= 0);
});

test("every field of a problem", async () => {
  const half: FloatType = "f16";
  const a: Tensor = {
    dtype: half,
    shape: [{ upTo: 8 }, 32],
    strides: [{ upTo: 64, multipleOf: 8 }, 1],
    alignment: 16,
    sharesOutputBuffer: false,
  };
  const quantization: Quantization = {
    bits: 8,
    blockSize: 16,
    scales: { shape: [4, 2] },
    zeroPoints: { dtype: "u8", shape: [4, 2] },
  };
  const epilogue: Epilogue = {
    alpha: 2,
    beta: 3,
    bias: { shape: [4] },
    addend: { shape: [1] },
    activation: "clip",
    slope: 0.5,
    clipMin: -Infinity,
    clipMax: 1,
  };
  const out: Output = { dtype: "f32", strides: [upTo(8, 4), 1], alignment: 4 };
  const precision: Precision = { f16Inputs: true, f16Sums: true };
  const b: Tensor = { dtype: "u8", shape: [4, 2, 16] };
  const matmul: Matmul = {
    op: "matmul",
    a,
    b,
    transA: false,
    transB: false,
    constantB: false,
    quantization,
    epilogue,
    out,
    precision,
  };

  const layout: Layout = "nchw";
  const filterLayout: FilterLayout = "ohwi";
  const padding: Padding = "given";
  const conv: Conv2d = {
    op: "conv2d",
    a: { shape: [upTo(2), 6, 9, 8] },
    b: { shape: [4, 3, 2, 3] },
    layout,
    filterLayout,
    stride: [2, 1],
    dilation: [1, 2],
    padding,
    pads: [1, 2, 3, 4],
    groups: 2,
    constantB: true,
    epilogue,
    out: { dtype: half },
    precision,
  };

  // A `Problem` that is no matmul is a convolution, and either has `a`.
  const groupsOf = (problem: Problem) => (problem.op === "matmul" ? 1 : problem.groups);
  const problems: Problem[] = [matmul, conv];
  const found = [];
  for (const problem of problems) {
    const { run } = (await createPlanner(problem)).plan();
    found.push([problem.a.shape.length, groupsOf(problem), run.outDType, run.outShape]);
  }
  assert.deepEqual(found, [
    [2, 1, "f32", [8, 4]],
    [4, 2, "f16", [2, 4, 6, 12]],
  ]);
});

test("every field of a device's capabilities", async () => {
  const config: MatrixConfig = { input: "f16", result: "f32", m: 16, n: 16, k: 16 };
  const limits: Partial<Limits> = {
    maxBufferSize: 2 ** 30,
    maxStorageBufferBindingSize: 2 ** 30,
    maxStorageBuffersPerShaderStage: 10,
    minStorageBufferOffsetAlignment: 32,
    minUniformBufferOffsetAlignment: 64,
    maxComputeWorkgroupStorageSize: 49152,
    maxComputeInvocationsPerWorkgroup: 1024,
    maxComputeWorkgroupSizeX: 1024,
    maxComputeWorkgroupsPerDimension: 65535,
  };
  const caps: DeviceCaps = {
    vendor: "nvidia",
    architecture: "ampere",
    description: "",
    implementation: "dawn",
    shaderF16: true,
    subgroups: true,
    subgroupSizeControl: false,
    subgroupMinSize: 32,
    subgroupMaxSize: 32,
    subgroupMatrix: true,
    matrixConfigs: [config],
    limits,
  };
  const problem: Matmul = { ...square, precision: { f16Inputs: true } };
  const options: Options = { kernel: "subgroup_matrix", shippedTuning: false };
  assert.match((await createPlanner(problem, caps, options)).plan().run.kernel, /^subgroup_matrix/);
  await assert.rejects(createPlanner(problem, {}, options), failure("not-applicable"));
});

test("a wrong problem fails both the type check and the call", async () => {
  // @ts-expect-error: this shows that the package's types were found, and are not `any`.
  await assert.rejects(createPlanner({ ...square, transA: "yes" }), failure("invalid-argument"));
});

test("long work, failures and limits", async () => {
  const cut = await createPlanner(square, {}, { maxDispatchFlops: 2 ** 23 });
  assert.ok(cut.plan().run.dispatches.length > 1);

  const first = await createPlanner(square);
  const needs = first.shaders[0]?.needs ?? "";
  const failures: Failure[] = [{ needs, message: "refused" }];
  const second = await createPlanner(square, {}, {}, failures, { version: 1, entries: [] });
  assert.ok(second.shaders.length > 0 && second.shaders.every((shader) => shader.needs !== needs));

  const tooLarge = async () =>
    (await createPlanner(square, { limits: { maxBufferSize: 65536 } })).plan();
  await assert.rejects(tooLarge, failure("limit-exceeded"));
});
