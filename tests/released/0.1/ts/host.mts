// The functions on host memory, and errors.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  clearTuning,
  type ErrorCode,
  type F16Array,
  type FloatArray,
  fromF16,
  loadTuning,
  type Operands,
  type QuantizedWeights,
  type QuantizeOptions,
  quantize,
  requestDevice,
  type Settings,
  type StridedTensor,
  saveTuning,
  type TensorData,
  toF16,
  type Verification,
  verify,
  WgemmError,
} from "wgemm";
import { f32, failure, same } from "./setup.mjs";

test("f16", () => {
  const one: number = toF16(1.5);
  const many: Uint16Array = toF16([1, -2, 2049, 1e6]);
  const widened: Float32Array = fromF16(many);
  same([one, fromF16(0xc000)], [0x3e00, -2]);
  same(widened, [1, -2, 2048, Infinity]);

  const bits: F16Array = toF16(Float32Array.of(1));
  const floats: FloatArray = bits;
  const data: TensorData = floats;
  same(data, [0x3c00]);
});

test("verify", async () => {
  const settings: Settings = { op: "matmul" };
  const x = f32([2, 2], 1, 2, 3, 4);
  const columns: StridedTensor = { ...f32([2, 2], 7, 15, 10, 22), strides: [1, 2] };
  const operands: Operands<StridedTensor> = { a: x, b: x, out: columns };
  assert.ok((await verify(settings, operands, 2)).passed);

  const bad: Verification = await verify(settings, { a: x, b: x, out: f32([2, 2], 7, 10, 16, 22) });
  assert.ok(!bad.passed && bad.maxErrorOverBound > 1);
  same([bad.checked, bad.failures, bad.inexact, bad.maxError], [4, 1, 1, 1]);
  same([bad.worstIndex, bad.worstValue, bad.worstReference], [2, 16, 15]);
});

test("quantize", async () => {
  // Whole numbers that span the 4-bit codes, so that rounding loses nothing.
  const weights = Array.from({ length: 32 }, (_, k) => (k % 16) - 8);
  const { b, quantization }: QuantizedWeights = await quantize(f32([32, 1], ...weights));
  const codes: Uint8Array = b.data;
  same([...b.shape, ...codes.subarray(0, 2)], [1, 1, 16, 0x10, 0x32]);
  same([quantization.bits, quantization.blockSize, ...quantization.scales.data], [4, 32, 1]);
  assert.equal(quantization.zeroPoints, undefined);

  const options: QuantizeOptions = {
    bits: 8,
    blockSize: 16,
    zeroPoints: true,
    transposed: true,
    scaleDType: "f16",
  };
  const wide = await quantize(f32([1, 32], ...weights), options);
  same([...wide.b.shape, ...(wide.quantization.zeroPoints?.shape ?? [])], [1, 2, 16, 1, 2]);
  assert.ok(wide.quantization.scales.data instanceof Uint16Array);
});

test("errors", async () => {
  const codes: ErrorCode[] = [
    "invalid-argument",
    "not-applicable",
    "limit-exceeded",
    "compile-failed",
    "out-of-memory",
    "device-lost",
    "no-adapter",
    "internal",
  ];
  for (const code of codes) {
    const error = new WgemmError(code, "why", { cause: 1 });
    assert.ok(error instanceof Error);
    assert.deepEqual(
      [error.name, error.code, error.message, error.cause],
      ["WgemmError", code, "why", 1],
    );
  }
  const gpu = { requestAdapter: async () => null } as unknown as GPU;
  await assert.rejects(requestDevice({ gpu }), failure("no-adapter"));
});

test("Node has no storage", async () => {
  await assert.rejects(loadTuning(), failure("not-applicable"));
  await assert.rejects(saveTuning({ version: 1, entries: [] }), failure("not-applicable"));
  await assert.rejects(clearTuning(), failure("not-applicable"));
});
