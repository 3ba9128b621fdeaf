// The one-call helpers on bf16, quantized weights, gated layers and integers, with their types.
import { expect, expectTypeOf, test } from "vitest";
import {
  fromBf16,
  type HostTensor,
  type MatmulIntegerOptions,
  quantize,
  toBf16,
  toF16,
  verify,
} from "wgemm";
import { lavapipe, openContext } from "./node/dawn.ts";
import { integers, wgemmError } from "./node/suite.ts";

const context = await openContext(lavapipe());
const naive = { kernel: "naive" };
const exact = { passed: true, inexact: 0 };
const refused = (message: RegExp) => wgemmError("invalid-argument", message);
const f32 = (shape: number[], ...values: number[]) => ({ data: new Float32Array(values), shape });
const bf16 = ({ data, shape }: HostTensor<Float32Array>) =>
  ({ data: toBf16(data), dtype: "bf16", shape }) as const;
/** Beyond f16, so that bits which are read as f16 give another result. */
const BIG = 2 ** 40;

test("bf16 gives bf16, which says so and can be passed on", async () => {
  const b = bf16(f32([3, 1], 4, 5, 6));
  const out = await context.matmul(
    { data: toBf16([BIG, 2 * BIG, 0]), dtype: "bf16", shape: [1, 3] },
    b,
    {
      bias: { data: toBf16([BIG]), dtype: "bf16", shape: [1] },
      ...naive,
    },
  );
  expectTypeOf(out.data).toEqualTypeOf<Uint16Array<ArrayBuffer>>();
  expect(out).toMatchObject(bf16(f32([1, 1], 15 * BIG)));
  const wide = await context.matmul(out, f32([1, 1], 2), { outDType: "f32", ...naive });
  expect(wide).toEqual({ ...f32([1, 1], 30 * BIG), kernel: expect.any(String) });
});

test("outDType gives bf16 as bits, even to those who give a Float16Array", async () => {
  const a = { data: Float16Array.of(3), shape: [1, 1] };
  const b = f32([1, 1], BIG);
  const out = await context.matmul(a, b, { outDType: "bf16", ...naive });
  expectTypeOf(out.data).toEqualTypeOf<Uint16Array<ArrayBuffer>>();
  expect([out.dtype, fromBf16(out.data)]).toEqual(["bf16", Float32Array.of(3 * BIG)]);
  expect(await verify({ op: "matmul" }, { a, b, out })).toMatchObject(exact);
  expect((await verify({ op: "matmul" }, { a, b, out: { ...out, dtype: "f16" } })).passed).toBe(
    false,
  );
});

test("conv2d and attention take bf16", async () => {
  const image = bf16(f32([1, 1, 1, 2], BIG, 2 * BIG));
  const convolved = await context.conv2d(image, bf16(f32([1, 1, 1, 2], 1, 3)), naive);
  expect(convolved).toMatchObject(bf16(f32([1, 1, 1, 1], 7 * BIG)));
  const [q, k] = [bf16(f32([1, 1, 1, 1], 1)), bf16(f32([1, 1, 2, 1], 1, 1))];
  const attended = await context.attention(q, k, bf16(f32([1, 1, 2, 1], BIG, 3 * BIG)));
  expect(attended).toMatchObject(bf16(f32([1, 1, 1, 1], 2 * BIG)));
});

test("a literal's dtype is checked, and another library's may be of any type", async () => {
  const x = { data: toF16([2]), shape: [1, 1] };
  // @ts-expect-error: no such type
  await context.matmul({ data: x.data, shape: [1, 1], dtype: "b16" }, x, naive);
  interface Foreign extends HostTensor<Uint16Array> {
    dtype: { code: number };
  }
  const foreign: Foreign = { ...x, dtype: { code: 10 } };
  const out = await context.matmul(foreign, foreign, { addend: foreign, ...naive });
  expect(out.data).toEqual(toF16([6]));
  expect(
    await verify({ op: "matmul" }, { a: foreign, b: foreign, addend: foreign, out }),
  ).toMatchObject(exact);
});

test("quantize makes 2-bit codes, and bf16 scales from bf16 weights", async () => {
  const levels = Array.from({ length: 16 }, (_, k) => ((k % 4) - 2) * BIG);
  const { b, quantization } = await quantize(bf16(f32([16, 1], ...levels)), {
    bits: 2,
    blockSize: 16,
  });
  expect(b).toEqual({ data: new Uint8Array(4).fill(0b11_10_01_00), shape: [1, 1, 4] });
  expect(quantization).toEqual({ bits: 2, blockSize: 16, scales: bf16(f32([1, 1], BIG)) });
  const out = await context.matmul(f32([1, 16], ...Array(16).fill(1)), b, { quantization });
  expect(out.data).toEqual(Float32Array.of(-8 * BIG));

  const asked = (await quantize(integers(32, 1), { scaleDType: "bf16" })).quantization;
  expect(asked.scales).toMatchObject({ dtype: "bf16" });
  expectTypeOf(asked.bits).toEqualTypeOf<4 | 8>();
});

test.each([
  ["halves", [3, 0]],
  ["interleaved", [-2, 12]],
] as const)("a layer is gated in %s", async (gated, expected) => {
  const options = { gated, activation: "relu" } as const;
  const out = await context.matmul(f32([1, 1], 1), f32([1, 4], 1, -2, 3, 4), options);
  expect(out).toMatchObject(f32([1, 2], ...expected));
});

test("blocks meet rounded inputs only with int8Inputs", async () => {
  // Rows of one Q8_0 block, whose scale is 1.
  const data = Uint8Array.from({ length: 8 * 34 }, (_, i) => [0, 0x3c][i % 34] ?? 7 * i);
  const [a, b] = [integers(5, 32), { data, shape: [8, 34] }];
  const settings = { blockFormat: "Q8_0", precision: { int8Inputs: true } } as const;
  const out = await context.matmul(a, b, { ...settings, kernel: "int8_inputs" });
  expect((await verify({ op: "matmul", ...settings }, { a, b, out })).passed).toBe(true);
  expect((await verify({ op: "matmul", blockFormat: "Q8_0" }, { a, b, out })).passed).toBe(false);
});

const a = { data: Uint8Array.of(255, 0, 130, 128), shape: [2, 2] };
const b = { data: Int8Array.of(-128, 1, 127, 2), shape: [2, 2] };
const zeroPoints = {
  aZeroPoint: { data: Uint8Array.of(128), shape: [] },
  bZeroPoint: { data: Int8Array.of(0, -1), shape: [2] },
};

test("an integer product is exact in an Int32Array", async () => {
  const plain = await context.matmulInteger(a, b);
  expectTypeOf(plain.data).toEqualTypeOf<Int32Array<ArrayBuffer>>();
  expect(plain.data).toEqual(Int32Array.of(-32_640, 255, -384, 386));
  const out = await context.matmulInteger(a, b, zeroPoints);
  expect(out).toMatchObject({ data: Int32Array.of(-32_512, -130, -256, 4), shape: [2, 2] });
  expect(await verify({ op: "matmul" }, { a, b, ...zeroPoints, out })).toMatchObject(exact);
});

test("with a scale or an outDType it gives floats, through the epilogue", async () => {
  const options = { ...zeroPoints, aScale: f32([2], 0.5, 2), bias: f32([2], 0, 1) };
  const scaled = await context.matmulInteger(a, b, options);
  expectTypeOf(scaled.data).toEqualTypeOf<Float32Array<ArrayBuffer>>();
  expect(scaled.data).toEqual(Float32Array.of(-16_256, -64, -512, 9));
  const narrow = await context.matmulInteger(a, b, { ...zeroPoints, outDType: "bf16" });
  expectTypeOf(narrow.data).toEqualTypeOf<Uint16Array<ArrayBuffer>>();
  expect(narrow).toMatchObject(bf16(f32([2, 2], -32_512, -130, -256, 4)));
});

test.each<[RegExp, object, object]>([
  [/a\.data is Float32Array; expected an Int8Array or a Uint8Array/, integers(2, 2), {}],
  [/a\.dtype is "uint8"; expected i8/, { ...b, dtype: "uint8" }, {}],
  [/aZeroPoint\.dtype is u8; expected i8/, b, zeroPoints],
  [/bias is set and out\.dtype is i32/, a, { bias: integers(2) }],
  [/outDType is "i8"; expected one of i32, f32/, a, { outDType: "i8" }],
  [/options has no field "blockFormat"/, a, { blockFormat: "Q4_0" }],
])("matmulInteger refuses: %s", async (message, left, options) => {
  const call = context.matmulInteger(left as typeof a, b, options as MatmulIntegerOptions);
  await expect(call).rejects.toEqual(refused(message));
});
