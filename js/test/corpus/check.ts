// Judges the output's buffer after a run.
import {
  fromBf16,
  fromF16,
  type Operands,
  type StridedTensor,
  type TensorData,
  verify,
} from "wgemm";
import type { Case, RunOperand } from "./case.ts";
import { sourceOf } from "./fill.ts";
import { encoded, forEachElement, type Region, type Regions, viewOf } from "./layout.ts";

export async function checkAgainstReference(
  testCase: Case,
  regions: Regions,
  before: Map<string, ArrayBuffer>,
  after: ArrayBuffer,
): Promise<void> {
  const operands: Operands<StridedTensor<TensorData | Int32Array | Int8Array>> = {};
  for (const [slot, region] of Object.entries(regions)) {
    const { dtype, shape, strides } = region;
    const data = viewOf(
      region,
      slot === "out" ? after : (before.get(region.buffer) as ArrayBuffer),
    );
    const tensor = { data, dtype, shape, strides };
    operands[slot as keyof Regions] = tensor;
  }
  const result = await verify(testCase.problem, operands, testCase.samples);
  if (!result.passed || (testCase.check !== "bound" && result.inexact > 0)) {
    const numbers = Object.entries(result).map(([name, value]) => `${name} ${value}`);
    throw new Error(`the output differs from the reference: ${numbers.join(", ")}`);
  }
}

export function checkValues(
  out: Region,
  after: ArrayBuffer,
  { expect, within = 0 }: RunOperand,
): void {
  const view = viewOf(out, after);
  const source = expect === undefined ? undefined : sourceOf(expect, 0);
  const decoded = (held: number) =>
    out.dtype === "f16" ? fromF16(held) : out.dtype === "bf16" ? fromBf16(held) : held;
  forEachElement(out, (at, index) => {
    const value = decoded(view[at]);
    if (!source && Number.isNaN(value)) throw new Error(`out[${index}] is NaN`);
    if (!source) return;
    const expected = decoded(encoded(out.dtype, source(index)));
    if (value === expected || Object.is(value, expected)) return;
    if (Math.abs(value - expected) < within * Math.abs(expected)) return;
    throw new Error(`out[${index}] is ${value}; expected ${expected}`);
  });
}

/** Clears the output's own elements in both buffers, and compares the rest. */
export function checkSurroundings(out: Region, before: ArrayBuffer, after: ArrayBuffer): void {
  const [outBefore, outAfter] = [viewOf(out, before), viewOf(out, after)];
  forEachElement(out, (at) => {
    outBefore[at] = 0;
    outAfter[at] = 0;
  });
  const [was, is] = [new Int32Array(before), new Int32Array(after)];
  for (let word = 0; word < was.length; word++) {
    if (was[word] !== is[word]) {
      throw new Error(`the word ${4 * word - out.offset} bytes from the output's start changed`);
    }
  }
}
