// Where a run's operands lie, and the bytes of their buffers before it.
import { type Dim, type DType, type Problem, type Tensor, toF16 } from "wgemm";
import { type InputSlot, inputSlots, type Run, type RunOperand } from "./case.ts";
import { sourceOf } from "./fill.ts";

const OUTPUT_POISON = 0x7fa5;
const INPUT_POISON = 0xffff;

export const elementBytes = { f32: 4, f16: 2, u8: 1 };
const arrayOf = { f32: Float32Array, f16: Uint16Array, u8: Uint8Array };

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

function inputsOf(problem: Problem): { [S in InputSlot]?: Tensor } {
  const { scales, zeroPoints } = (problem.op === "matmul" && problem.quantization) || {};
  const { bias, addend } = problem.epilogue ?? {};
  return { a: problem.a, b: problem.b, scales, zeroPoints, bias, addend };
}

/** `margin` bytes are left free at the start of each buffer. */
export function regionsOf(problem: Problem, run: Run, margin: number): Regions {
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
  const out = { dtype: problem.a.dtype, ...problem.out, shape: run.out.shape };
  const regions: Regions = { out: regionOf("out", out, run.out) };
  const inputs = inputsOf(problem);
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
  inputSlots.forEach((slot, place) => {
    const region = regions[slot];
    if (!region) return;
    const fill = run[slot]?.fill ?? { integers: region.dtype === "u8" ? [0, 255] : [-3, 3] };
    const source = sourceOf(fill, place + 1);
    const view = viewOf(region, images.get(region.buffer) as ArrayBuffer);
    forEachElement(region, (at, index) => {
      view[at] = region.dtype === "f16" ? toF16(Math.fround(source(index))) : source(index);
    });
  });
  return images;
}
