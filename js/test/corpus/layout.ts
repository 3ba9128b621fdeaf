// Where a run's operands lie, and the bytes of their buffers before it.
import { type AnyProblem, type Dim, type DType, type Tensor, toBf16, toF16 } from "wgemm";
import { type InputSlot, inputSlots, type Run, type RunOperand } from "./case.ts";
import { sourceOf } from "./fill.ts";

const OUTPUT_POISON = 0x7fa5;
const INPUT_POISON = 0xffff;

export const elementBytes = { f32: 4, f16: 2, bf16: 2, u8: 1, i8: 1, i32: 4 };
const arrayOf = {
  f32: Float32Array,
  f16: Uint16Array,
  bf16: Uint16Array,
  u8: Uint8Array,
  i8: Int8Array,
  i32: Int32Array,
};
const wholeRanges: { [D in DType]?: [number, number] } = { u8: [0, 255], i8: [-128, 127] };

/** What an array of the type holds for the value. */
export function encoded(dtype: DType, value: number): number {
  if (dtype === "f16") return toF16(Math.fround(value));
  if (dtype === "bf16") return toBf16(Math.fround(value));
  return dtype === "f32" ? Math.fround(value) : value;
}

export interface Region {
  dtype: DType;
  shape: number[];
  /** The shape that it is laid out for. */
  capacity: number[];
  strides: number[];
  buffer: string;
  /** In bytes. */
  offset: number;
}
export type Regions = { [S in InputSlot]?: Region } & { out: Region };

export function largest(dim: Dim): number {
  return typeof dim === "number" ? dim : dim.upTo;
}

export function denseStrides(shape: number[]): number[] {
  return shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1));
}

/** The elements from the first to the last. */
export function extent(shape: number[], strides: number[]): number {
  if (shape.includes(0)) return 0;
  return shape.reduce((sum, size, axis) => sum + (size - 1) * strides[axis], 1);
}

export function viewOf(region: Region, bytes: ArrayBuffer) {
  return new arrayOf[region.dtype](bytes, region.offset, extent(region.shape, region.strides));
}

/** In row-major order. `at` counts elements from the region's start. */
export function forEachElement(
  { shape, strides }: Region,
  visit: (at: number, index: readonly number[]) => void,
): void {
  if (shape.includes(0)) return;
  const index = shape.map(() => 0);
  let at = 0;
  for (;;) {
    visit(at, index);
    let axis = shape.length - 1;
    for (; axis >= 0 && index[axis] === shape[axis] - 1; axis--) {
      at -= index[axis] * strides[axis];
      index[axis] = 0;
    }
    if (axis < 0) return;
    index[axis]++;
    at += strides[axis];
  }
}

function inputsOf(problem: AnyProblem): { [S in InputSlot]?: Tensor } {
  if (problem.op === "attention") return problem;
  const { scales, zeroPoints } = (problem.op === "matmul" && problem.quantization) || {};
  const integer = problem.op === "matmul" ? problem.integer : {};
  return { a: problem.a, b: problem.b, scales, zeroPoints, ...problem.epilogue, ...integer };
}

/** `margin` bytes are left free at the start of each buffer. */
export function regionsOf(problem: AnyProblem, run: Run, margin: number): Regions {
  const regionOf = (slot: string, tensor: Tensor, given: RunOperand = {}): Region => {
    const shape = given.shape ?? tensor.shape.map(largest);
    const capacity = given.capacity ?? shape;
    const declared = tensor.strides?.length ? tensor.strides.map(largest) : denseStrides(capacity);
    return {
      dtype: tensor.dtype ?? "f32",
      shape,
      capacity,
      strides: given.strides ?? declared,
      buffer: given.buffer ?? `${slot}'s own`,
      offset: margin + (given.offset ?? 0),
    };
  };
  const inputs = inputsOf(problem);
  let dtype = (inputs.a ?? inputs.q)?.dtype;
  if (dtype === "i8" || dtype === "u8") dtype = inputs.aScale || inputs.bScale ? "f32" : "i32";
  const out = { dtype, ...problem.out, shape: run.out.shape };
  const regions: Regions = { out: regionOf("out", out, run.out) };
  for (const slot of inputSlots) {
    if (inputs[slot]) regions[slot] = regionOf(slot, inputs[slot], run[slot]);
  }
  return regions;
}

/** Each buffer's contents by its name: poison, the inputs, and `margin` bytes after the last. */
export function imagesOf(regions: Regions, run: Run, margin: number): Map<string, ArrayBuffer> {
  const ends = new Map<string, number>();
  for (const { buffer, offset, dtype, capacity, strides } of Object.values(regions)) {
    const end = offset + extent(capacity, strides) * elementBytes[dtype];
    ends.set(buffer, Math.max(ends.get(buffer) ?? 4, Math.ceil(end / 4) * 4));
  }
  const images = new Map<string, ArrayBuffer>();
  for (const [name, end] of ends) {
    const poison = name === regions.out.buffer ? OUTPUT_POISON : INPUT_POISON;
    images.set(name, new Uint16Array((end + margin) / 2).fill(poison).buffer);
  }
  const write = (slot: InputSlot, isInUse = (_: readonly number[]) => true) => {
    const region = regions[slot];
    if (!region) return undefined;
    const fill = run[slot]?.fill ?? { integers: wholeRanges[region.dtype] ?? [-3, 3] };
    const source = sourceOf(fill, inputSlots.indexOf(slot) + 1);
    const view = viewOf(region, images.get(region.buffer) as ArrayBuffer);
    forEachElement(region, (at, index) => {
      const value = source(index);
      if (isInUse(index)) view[at] = encoded(region.dtype, value);
    });
    return view;
  };
  // Past an entry's length, K and V keep their poison.
  const lengths = write("kvLengths");
  const step = regions.kvLengths?.shape[0] === 1 ? 0 : (regions.kvLengths?.strides[0] ?? 0);
  const isWithinLength = ([batch, , key]: readonly number[]) =>
    !lengths || key < lengths[batch * step];
  for (const slot of inputSlots) {
    if (slot === "k" || slot === "v") write(slot, isWithinLength);
    else if (slot !== "kvLengths") write(slot);
  }
  return images;
}
