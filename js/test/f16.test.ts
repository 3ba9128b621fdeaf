import { expect, test } from "vitest";
import { fromF16, toF16 } from "wgemm";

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
});

test("single values convert too", () => {
  expect([1, 65519, 65520, 1e-300].map((value) => toF16(value))).toEqual([
    0x3c00, 0x7bff, 0x7c00, 0,
  ]);
  expect(fromF16(toF16(Number.NaN))).toBeNaN();
});
