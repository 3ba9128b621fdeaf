// What another library's tensor says of its data is honoured or refused, and never passed over.
import { expect, test } from "vitest";
import { fromF16, type HostTensor, onWarning, quantize, toBf16, toF16, verify } from "wgemm";
import { lavapipe, openContext } from "./node/dawn.ts";
import { wgemmError } from "./node/suite.ts";

const context = await openContext(lavapipe());
const naive = { kernel: "naive" };
const x = { data: toF16([1, 2, 3, 4]), shape: [2, 2] };
const squared = { data: toF16([7, 10, 15, 22]), shape: [2, 2] };

test.each([
  [{ dtype: "bf16", type: "float16" }, /type is "float16"; expected bf16/],
  [{ dtype: ">f2" }, /dtype/],
  [{ type: "int16" }, /type is "int16"/],
  [{ stride: [1, 2] }, /stride is "1,2"/],
  [{ offset: 1 }, /offset/],
  [{ fortranOrder: true }, /fortranOrder/],
  [{ order: "column-major" }, /order/],
])("%j is refused by every call that takes host data", async (fields, message) => {
  const foreign = { ...x, ...fields };
  for (const call of [
    () => context.matmul(x, foreign),
    () => context.matmul(x, x, { addend: foreign }),
    () => verify({ op: "matmul" }, { a: foreign, b: x, out: squared }),
    () => quantize(foreign),
  ]) {
    await expect(call()).rejects.toEqual(wgemmError("invalid-argument", message));
  }
});

test.each([
  { name: "fc.weight", requiresGrad: false, type: "weights", size: 4 },
  { dtype: "float16", stride: [2, 1], offset: 0, order: "row-major" },
  { dtype: "uint16", strides: [2, 1], fortranOrder: false },
  { dtype: "<f2", stride: 2 },
  { type: "u2net", dataType: "rnn.i2h" },
])("%j is harmless", async (fields) => {
  expect((await context.matmul({ ...x, ...fields }, x, naive)).data).toEqual(squared.data);
});

test.each([
  { dtype: "bf16" },
  { dtype: "BF16", type: "uint16" },
  { dtype: "torch.bfloat16" },
  { dataType: "DT_BFLOAT16" },
  { dtype: { name: "bfloat" } },
])("%j is read as bf16", async (fields) => {
  const foreign = { ...x, data: toBf16([1, 2, 3, 4]), ...fields };
  expect((await context.matmul(x, foreign, naive)).data).toEqual(squared.data);
  expect((await verify({ op: "matmul" }, { a: foreign, b: x, out: squared })).passed).toBe(true);
});

test("verify reads strides, whatever order they are said to be in", async () => {
  const a = { data: toF16([1, 3, 2, 4]), shape: [2, 2], strides: [1, 2], order: "column-major" };
  expect((await verify({ op: "matmul" }, { a, b: x, out: squared })).passed).toBe(true);
});

test("an array whose class leaves no doubt is read by it, with a warning", async () => {
  const warnings: string[] = [];
  onWarning((message) => warnings.push(message));
  const floats = { data: fromF16(x.data), shape: x.shape, dtype: "f16" };
  expect([...(await context.matmul(floats, x, naive)).data]).toEqual([7, 10, 15, 22]);
  expect(warnings).toEqual([expect.stringMatching(/^a\.dtype is "f16", which has no effect/)]);
});

test("signed codes are not taken for unsigned ones", async () => {
  const { b, quantization } = await quantize(x, { bits: 8 });
  await expect(
    context.matmul(x, { ...b, dtype: "int8" } as HostTensor, { quantization }),
  ).rejects.toEqual(wgemmError("invalid-argument", /b\.dtype is "int8"/));
});

test("4-bit codes may be called int4", async () => {
  const warnings: string[] = [];
  onWarning((message) => warnings.push(message));
  const { b, quantization } = await quantize(x);
  const options = { quantization, ...naive };
  const labelled = await context.matmul(x, { ...b, dtype: "int4" } as HostTensor, options);
  expect(labelled.data).toEqual((await context.matmul(x, b, options)).data);
  expect(warnings).toEqual([expect.stringMatching(/^b\.dtype is "int4"/)]);
});

test("the conversions refuse what is no list of numbers, or of bits", () => {
  const refused = (message: RegExp) => wgemmError("invalid-argument", message);
  expect(() => toF16([[1, 2]] as never)).toThrow(refused(/values\[0\] is Array/));
  expect(() => toF16([1, undefined] as never)).toThrow(refused(/values\[1\] is undefined/));
  expect(() => toF16(x as never)).toThrow(refused(/values is Object/));
  expect(() => fromF16(x.data.buffer as never)).toThrow(refused(/bits is ArrayBuffer/));
  expect(() => fromF16(new Uint8Array(2) as never)).toThrow(refused(/not its bytes/));
  expect(() => fromF16([1.5] as never)).toThrow(refused(/bits\[0\] is 1.5/));
  expect(toF16(["1.5", Number.NaN] as never)).toEqual(Uint16Array.of(0x3e00, 0x7e00));
  expect(fromF16(new Float16Array([1.5]) as never)).toEqual(Float32Array.of(1.5));
  expect(fromF16(new Int16Array([0xc000]) as never)).toEqual(Float32Array.of(-2));
});

test("host data in a problem is refused with the path to it", async () => {
  const { b, quantization } = await quantize(x);
  const a = { shape: [2, 2] };
  const described = { dtype: "u8", shape: b.shape } as const;
  await expect(context.compile({ op: "matmul", a, b, quantization })).rejects.toEqual(
    wgemmError("invalid-argument", /^problem\.b\.data is Uint8Array; .*dtype and shape/),
  );
  await expect(context.measure({ op: "matmul", a, b: described, quantization })).rejects.toEqual(
    wgemmError("invalid-argument", /^problem\.quantization\.scales\.data is Uint16Array/),
  );
  await expect(
    context.compile({ op: "matmul", a, b: { shape: [2, 2n as never] } }),
  ).rejects.toEqual(
    wgemmError("invalid-argument", /^problem\.b\.shape\[1\] is 2; expected a number, not a bigint/),
  );
});
