// Calls on typed arrays. But for the activations, the values are chosen to give exact results.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  type Activation,
  type Conv2dOptions,
  fromF16,
  type HostResult,
  type MatmulOptions,
  type Padding,
  quantize,
  toF16,
  verify,
} from "wgemm";
import { context, f32, failure, same } from "./setup.mjs";

const a = f32([2, 3], 1, 2, 3, 4, 5, 6);
const b = f32([3, 2], 1, 0, 0, 1, 1, 1);
/** It compiles quickest, for the calls whose subject is not the choice of kernel. */
const kernel = "naive";

test("matmul", async () => {
  const c: HostResult<Float32Array> = await context.matmul(a, b);
  assert.deepEqual([c.shape, c.data], [[2, 2], Float32Array.of(4, 5, 10, 11)]);
  assert.ok(c.kernel !== "" && context.pipelineCount > 0);

  const options: MatmulOptions = {
    transA: true,
    transB: true,
    alpha: 2,
    beta: 3,
    bias: f32([2], -20, 1),
    addend: f32([2, 2], 1, 2, 3, 4),
    activation: "clip",
    clipMin: -5,
    clipMax: 30,
    outDType: "f32",
    precision: { f16Inputs: true, f16Sums: true },
    kernel,
    maxDispatchFlops: 2 ** 30,
    shippedTuning: false,
  };
  const d = await context.matmul(b, a, options);
  same(d.data, [-5, 27, -1, 30]);
  assert.match(d.kernel, /^naive/);
  await assert.rejects(context.matmul(a, a), failure("invalid-argument"));
});

test("the result's class follows a's, or outDType", async () => {
  const bits = { data: toF16(a.data), shape: a.shape };
  const half: Uint16Array = (await context.matmul(bits, b, { kernel })).data;
  const narrowed: Uint16Array = (await context.matmul(a, b, { kernel, outDType: "f16" })).data;
  const widened: Float32Array = (await context.matmul(bits, b, { kernel, outDType: "f32" })).data;
  for (const values of [fromF16(half), fromF16(narrowed), widened]) same(values, [4, 5, 10, 11]);

  const native = { data: new Float16Array(a.data), shape: a.shape };
  const result: Float16Array = (await context.matmul(native, b, { kernel })).data;
  assert.deepEqual(result, Float16Array.of(4, 5, 10, 11));
});

const x = f32([2, 1], -1, 2);
const one = f32([1, 1], 1);

test("activations", async () => {
  const expected: [Activation, number, number][] = [
    ["none", -1, 2],
    ["relu", 0, 2],
    ["leaky-relu", -0.01, 2],
    ["clip", 0, 2],
    ["sigmoid", 0.268941, 0.880797],
    ["tanh", -0.761594, 0.964028],
    ["gelu", -0.158655, 1.9545],
    ["gelu-tanh", -0.158808, 1.954598],
    ["silu", -0.268941, 1.761594],
    ["hard-swish", -0.333333, 1.666667],
  ];
  for (const [activation, low, high] of expected) {
    const [first = NaN, second = NaN] = (await context.matmul(x, one, { activation, kernel })).data;
    assert.ok(Math.abs(first - low) < 1e-5 && Math.abs(second - high) < 1e-5, activation);
  }
  same(
    (await context.matmul(x, one, { activation: "leaky-relu", slope: 0.5, kernel })).data,
    [-0.5, 2],
  );
});

test("a setting that has no effect is no error", async () => {
  same((await context.matmul(x, one, { activation: "relu", clipMax: 1, kernel })).data, [0, 2]);
  same((await context.matmul(x, one, { slope: 0.5, beta: 2, kernel })).data, [-1, 2]);
});

test("a tensor may have other fields that change nothing", async () => {
  const named = { ...x, name: "x", size: 2, dtype: "f32" };
  const foreign = { ...one, dtype: "float32", stride: [1, 1], offset: 0 };
  const result = await context.matmul(named, foreign, { kernel });
  same((await context.matmul(result, one, { kernel })).data, [-1, 2]);
  assert.ok((await verify({ op: "matmul" }, { a: named, b: foreign, out: result })).passed);
});

test("quantized weights", async () => {
  const ramp = Array.from({ length: 32 }, (_, k) => k % 16);
  const { b: codes, quantization } = await quantize(f32([32, 1], ...ramp), { zeroPoints: true });
  same((await context.matmul(f32([1, 32], ...ramp), codes, { quantization })).data, [2480]);
});

test("conv2d", async () => {
  const image = [1, 2, 3, 4, 5, 6, 7, 8, 9];
  const filter = [1, 0, 0, 10];
  const y = await context.conv2d(f32([1, 1, 3, 3], ...image), f32([1, 1, 2, 2], ...filter));
  assert.deepEqual([y.shape, y.data], [[1, 1, 2, 2], Float32Array.of(51, 62, 84, 95)]);

  const options: Conv2dOptions = {
    layout: "nhwc",
    filterLayout: "hwio",
    stride: [2, 1],
    dilation: [1, 2],
    pads: [1, 0, 0, 1],
    alpha: 2,
    beta: -1,
    bias: f32([1], 3),
    addend: f32([1], 1),
    activation: "clip",
    slope: 0.5,
    clipMin: 5,
    clipMax: 100,
    outDType: "f32",
    precision: { f16Inputs: false },
    kernel,
    maxDispatchFlops: 2 ** 30,
    shippedTuning: true,
  };
  const z = await context.conv2d(
    f32([1, 3, 3, 1], ...image),
    f32([2, 2, 1, 1], ...filter),
    options,
  );
  assert.deepEqual([z.shape, z.data], [[1, 2, 2, 1], Float32Array.of(62, 5, 100, 12)]);

  const expected: [Padding, number[]][] = [
    ["valid", [1, 100]],
    ["same-upper", [1, 0, 100, 0]],
    ["same-lower", [0, 1, 0, 100]],
  ];
  for (const [padding, values] of expected) {
    const grouped = { padding, groups: 2, filterLayout: "oihw", kernel } as const;
    same(
      (await context.conv2d(f32([1, 2, 1, 2], ...filter), f32([2, 1, 1, 2], ...filter), grouped))
        .data,
      values,
    );
  }
});
