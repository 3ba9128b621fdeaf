import { expect, test, vi } from "vitest";
import { fromF16, type HostTensor, quantize, upTo, verify } from "wgemm";
import { uniform } from "./corpus/fill.ts";
import { lavapipe, openContext } from "./node/dawn.ts";
import { asF16, integers, wgemmError } from "./node/suite.ts";

const gpu = lavapipe();
const context = await openContext(gpu);
const exact = { passed: true, inexact: 0 };
const naive = { kernel: "naive" };
const f32 = (shape: number[], ...values: number[]) => ({ data: new Float32Array(values), shape });
const x = f32([2, 2], 1, 2, 3, 4);

test("matmul gives data, shape and kernel", async () => {
  expect(await context.matmul(x, f32([2, 3], 1, 0, 1, 0, 1, 1))).toEqual({
    ...f32([2, 3], 1, 2, 3, 3, 4, 7),
    kernel: expect.stringMatching(/^(naive|direct|tiled|gemv)/),
  });
});

test("matmul takes transposes and the whole epilogue", async () => {
  const [a, b, bias, addend] = [integers(2, 9, 5), integers(7, 9), integers(7), integers(5, 1)];
  const transposes = { transA: true, transB: true };
  const epilogue = { alpha: 2, beta: -1, activation: "clip", clipMin: -Infinity } as const;
  const options = { ...transposes, ...epilogue, bias, addend, ...naive };
  const out = await context.matmul(a, b, options);
  expect(out).toMatchObject({ shape: [2, 5, 7], kernel: expect.stringMatching(/^naive/) });
  const problem = { op: "matmul", ...transposes, epilogue } as const;
  expect(await verify(problem, { a, b, bias, addend, out })).toMatchObject(exact);
});

test("conv1d and convTranspose take theirs, and the whole epilogue", async () => {
  const [signal, filter] = [f32([1, 1, 3], 1, 2, 3), f32([1, 1, 3], 1, 10, 100)];
  const attributes = { stride: [2], pads: [1, 1], outputPadding: [1], ...naive };
  const residual = f32([6], 1, 1, 1, 1, 1, 1);
  const spread = await context.convTranspose(signal, filter, { ...attributes, residual });
  expect([...spread.data]).toEqual([11, 103, 21, 204, 31, 301]);

  const convolved = await context.conv1d(f32([1, 1, 2], -2, 1), filter, {
    pads: [1, 1],
    inputActivation: "leaky-relu",
    inputSlope: 0.5,
    channelScale: f32([1], -1),
    activation: "prelu",
    slopes: f32([1], 0.5),
    multiplier: f32([2], 2, 3),
    ...naive,
  });
  expect([...convolved.data]).toEqual([-90, -13.5]);
});

test("signals of any length share their shaders", async () => {
  const filter = f32([1, 1, 2], 1, 1);
  const convolve = (...values: number[]) =>
    context.conv1d(f32([1, 1, values.length], ...values), filter, naive);
  await convolve(1, 2, 3);
  const compile = vi.spyOn(context.device, "createShaderModule");
  expect([...(await convolve(1, 2, 3, 4, 5)).data]).toEqual([3, 5, 7, 9]);
  expect(compile).not.toHaveBeenCalled();
  compile.mockRestore();
});

test("conv2d takes its attributes", async () => {
  const image = { data: Float32Array.from({ length: 16 }, (_, i) => i + 1), shape: [1, 4, 4, 1] };
  const filter = { data: new Float32Array(9).fill(1), shape: [1, 3, 3, 1] };
  const options = { layout: "nhwc", stride: [2, 2], padding: "same-lower", ...naive } as const;
  const out = await context.conv2d(image, filter, { ...options, bias: f32([1], 100) });
  expect(out).toMatchObject(f32([1, 2, 2, 1], 114, 130, 157, 199));
});

test("f16 comes back as bits, also with an odd count, or as outDType says", async () => {
  const [a, b] = [asF16(f32([1, 3], 1, 2, 3)), asF16(f32([3, 1], 4, 5, 6))];
  const bits: Uint16Array = (await context.matmul(a, b, naive)).data;
  expect(fromF16(bits)).toEqual(Float32Array.of(32));
  const wide: Float32Array = (await context.matmul(a, b, { outDType: "f32", ...naive })).data;
  expect(wide).toEqual(Float32Array.of(32));
});

test("f16 comes back as a Float16Array to those who give one", async () => {
  const a = { data: Float16Array.of(1, 2, 3), shape: [1, 3] };
  const out: Float16Array = (await context.matmul(a, { ...a, shape: [3, 1] }, naive)).data;
  expect(out).toEqual(Float16Array.of(14));
});

test("views of a larger or a shared buffer work", async () => {
  const data = new Float32Array(new SharedArrayBuffer(64), 12, 4);
  data.set(x.data);
  const shared = { data, shape: [2, 2] };
  expect(await context.matmul(shared, shared, naive)).toMatchObject(f32([2, 2], 7, 10, 15, 22));
});

test("empty tensors work", async () => {
  const options = { bias: f32([2], -1, 2), activation: "relu", ...naive } as const;
  const biasOnly = await context.matmul(f32([3, 0]), f32([0, 2]), options);
  expect(biasOnly).toMatchObject(f32([3, 2], 0, 2, 0, 2, 0, 2));
  expect(await context.matmul(f32([0, 2]), x, naive)).toMatchObject(f32([0, 2]));
});

test("M from 1 to 300 needs a handful of pipelines, also when the calls overlap", async () => {
  const fresh = await openContext(gpu);
  const ones = (m: number) => ({ data: new Float32Array(m * 64).fill(1), shape: [m, 64] });
  const calls = Array.from({ length: 300 }, (_, i) => fresh.matmul(ones(i + 1), ones(64)));
  for (const [i, { data, shape }] of (await Promise.all(calls)).entries()) {
    expect([shape, new Set(data)]).toEqual([[i + 1, 64], new Set([64])]);
  }
  expect(fresh.pipelineCount).toBeLessThanOrEqual(12);
});

test("a call compiles only the shaders that it dispatches", async () => {
  const fresh = await openContext(gpu);
  const [a, b] = [integers(1, 64), integers(64, 64)];
  const out = await fresh.matmul(a, b);
  expect(await verify({ op: "matmul" }, { a, b, out })).toMatchObject(exact);
  const compiled = fresh.pipelineCount;

  const op = await fresh.compile({
    op: "matmul",
    a: { shape: [upTo(4096), 64] },
    b: { shape: b.shape },
  });
  expect(compiled).toBe(op.plan({ a: { shape: a.shape } }).shaders.length);
  expect(compiled).toBeLessThan(op.planner.shaders.length);
  expect(fresh.pipelineCount).toBe(op.planner.shaders.length);
});

test("a product that is cut into several submits is whole", async () => {
  const [a, b] = [integers(300, 64), integers(64, 70)];
  const out = await context.matmul(a, b, { maxDispatchFlops: 500_000, ...naive });
  expect(await verify({ op: "matmul" }, { a, b, out })).toMatchObject(exact);
});

test.each([
  { bits: 4, zeroPoints: false, step: 1 / 7 },
  { bits: 8, zeroPoints: true, step: 2 / 255 },
] as const)("weights quantized to $bits bits come back within a step", async ({ step, ...how }) => {
  const next = uniform(1);
  const weights = { data: new Float32Array(40 * 6).map(() => 2 * next() - 1), shape: [40, 6] };
  const { b, quantization } = await quantize(weights, { ...how, blockSize: 16 });
  expect(b.shape).toEqual([6, 3, 2 * how.bits]);
  expect("zeroPoints" in quantization).toBe(how.zeroPoints);

  const identity = { data: new Float32Array(1600).map((_, i) => +(i % 41 === 0)), shape: [40, 40] };
  const { data } = await context.matmul(identity, b, { quantization, ...naive });
  const errors = data.map((value, i) => Math.abs(value - weights.data[i]));
  expect(Math.max(...errors)).toBeLessThanOrEqual(step);
});

test("verify finds a wrong value and a NaN", async () => {
  const check = (last: number) =>
    verify({ op: "matmul" }, { a: x, b: x, out: f32([2, 2], 7, 10, 15, last) });
  expect(await check(22)).toMatchObject({ ...exact, checked: 4 });
  const wrong = { passed: false, failures: 1, worstIndex: 3, worstReference: 22 };
  expect(await check(23)).toMatchObject({ ...wrong, worstValue: 23 });
  expect(await check(Number.NaN)).toMatchObject({ ...wrong, worstValue: Number.NaN });
});

test.each<[string, unknown, object, RegExp]>([
  ["no tensor", undefined, {}, /a is undefined; expected an object/],
  ["a bare array", x.data, {}, /a is Float32Array; expected { data, shape }/],
  ["doubles", { ...x, data: new Float64Array(4) }, {}, /a\.data is Float64Array; expected one/],
  ["too little data", f32([3, 2], 1), {}, /a\.data has 1 elements; expected 6/],
  ["a negative size", { ...x, shape: [-2, -2] }, {}, /a\.shape.*-2/],
  ["a fractional size", { ...x, shape: [0.5, 8] }, {}, /a\.shape has 0\.5/],
  ["strides", { ...x, strides: [1, 2] }, {}, /a\.strides/],
  ["sizes that disagree", integers(2, 3), {}, /a\.shape is \[2, 3\] and b\.shape is \[2, 2\]/],
  ["sizes that are BigInts", { ...x, shape: [2n, 2n] }, {}, /a\.shape.*array of numbers/],
  ["an offset", { ...x, offset: 4 }, {}, /a\.offset is 4/],
  ["an output of bytes", x, { outDType: "u8" }, /outDType is "u8"; expected one of f32, f16, bf16/],
  ["a misspelt option", x, { transposeA: true }, /no field "transposeA"/],
  ["an option of compile's", x, { epilogue: { alpha: 2 } }, /no field "epilogue"/],
  ["an unknown activation", x, { activation: "swish" }, /"swish"; expected one of none, relu/],
  ["an unknown kernel", x, { kernel: "fast" }, /fast.*tiled/],
  ["a bias of the wrong length", x, { bias: integers(3) }, /bias/],
])("%s is refused", async (_, a, options, message) => {
  await expect(context.matmul(a as HostTensor<Float32Array>, x, options)).rejects.toEqual(
    wgemmError("invalid-argument", message),
  );
});

test("an array may be transferred once the call has returned, and not before", async () => {
  const a = f32([2, 2], 1, 2, 3, 4);
  const result = context.matmul(a, x);
  structuredClone(a.data, { transfer: [a.data.buffer] });
  expect(await result).toEqual(await context.matmul(f32([2, 2], 1, 2, 3, 4), x));
  await expect(context.matmul(a, x)).rejects.toEqual(
    wgemmError("invalid-argument", /a\.data has 0 elements/),
  );
});

test("a forced kernel that does not apply is an error", async () => {
  await expect(context.matmul(x, x, { kernel: "subgroup_matrix" })).rejects.toEqual(
    wgemmError("not-applicable", /subgroup_matrix/),
  );
});
