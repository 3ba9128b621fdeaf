import { expect, test } from "vitest";
import { fromBf16, fromF16, toBf16, toF16 } from "wgemm";

const allBits = new Uint16Array(1 << 16).map((_, bits) => bits);

test("fromF16 agrees with Float16Array on all bits", () => {
  const native = new Float16Array(allBits.buffer);
  expect(fromF16(allBits).findIndex((value, bits) => !Object.is(value, native[bits]))).toBe(-1);
});

test("toF16 agrees with Float16Array on, between and beside all values", () => {
  const values = [...fromF16(allBits.subarray(0, 0x7c00)), 65536].flatMap((value, i, all) => {
    const tie = (value + (all[i + 1] ?? Infinity)) / 2;
    return [value, tie * (1 - 2 ** -40), tie, tie * (1 + 2 ** -40)].flatMap((x) => [x, -x]);
  });
  const native = new Uint16Array(Float16Array.from(values).buffer);
  expect(toF16(values).findIndex((bits, i) => bits !== native[i])).toBe(-1);

  // A view, to see that its offset counts.
  const singles = Float32Array.from([0, ...values]).subarray(1);
  const ofSingles = new Uint16Array(Float16Array.from(singles).buffer);
  expect(toF16(singles).findIndex((bits, i) => bits !== ofSingles[i])).toBe(-1);
});

test("single values convert too", () => {
  expect([1, 65519, 65520, 1e-300].map((value) => toF16(value))).toEqual([
    0x3c00, 0x7bff, 0x7c00, 0,
  ]);
  expect(fromF16(toF16(Number.NaN))).toBeNaN();
});

test("toBf16 rounds once, to nearest and ties to even, beside all values", () => {
  const finite = [...fromBf16(allBits.subarray(0, 0x7f80)), 2 ** 128];
  const wrong = finite.slice(0, -1).filter((value, bits) => {
    const tie = (value + finite[bits + 1]) / 2;
    const rounded = toBf16([value, tie * (1 - 2 ** -40), tie, tie * (1 + 2 ** -40), -value]);
    return String(rounded) !== String([bits, bits, bits + (bits & 1), bits + 1, bits | 0x8000]);
  });
  expect(wrong).toEqual([]);
  expect([toBf16(1), toBf16(-Infinity), fromBf16(0x4049)]).toEqual([0x3f80, 0xff80, 3.140625]);
});

test("every NaN stays one in bf16", () => {
  const nans = new Float32Array(Uint32Array.of(0x7f800001, 0x7fffffff, 0xffffffff).buffer);
  expect([...fromBf16(toBf16(nans)), fromBf16(toBf16(Number.NaN))]).toEqual(
    Array(4).fill(Number.NaN),
  );
});
