// Random operands for the peers, made at the speed of a copy.
import { type Shape, toF16 } from "wgemm";
import type { Shapes } from "../problem.ts";
import { SCALE_MAGNITUDE } from "../results.ts";
import { copiesOf, type ProductCase } from "../suite.ts";

/** f16 is held as its bits. */
export type Data = Float32Array<ArrayBuffer> | Uint16Array<ArrayBuffer> | Uint8Array<ArrayBuffer>;

export interface Tensor {
  data: Data;
  shape: Shape;
}

export interface Inputs {
  a: Tensor;
  /** The copies among which to take turns. */
  weights: { b: Tensor; scales?: Tensor }[];
}

/** A prime, so that no two rows of any case begin at the same point of the period. */
const PERIOD = 262_147;

export const arrayTypes = { f32: Float32Array, f16: Uint16Array, u8: Uint8Array };
type DataType = keyof typeof arrayTypes;
const periods = new Map<string, Data>();

const randomInt = (end: number) => Math.floor(Math.random() * end);

function makePeriod(dtype: DataType, magnitude: number): Data {
  if (dtype === "u8") return new Uint8Array(PERIOD).map(() => randomInt(256));
  const values = new Float32Array(PERIOD).map(() => (2 * Math.random() - 1) * magnitude);
  return dtype === "f16" ? toF16(values) : values;
}

export function randomTensor(dtype: DataType, shape: Shape, magnitude = 1): Tensor {
  const key = `${dtype} ${magnitude}`;
  const period = periods.get(key) ?? makePeriod(dtype, magnitude);
  periods.set(key, period);
  const data = new arrayTypes[dtype](shape.reduce((product, size) => product * size, 1));
  for (let filled = 0, start = randomInt(PERIOD); filled < data.length; start = 0) {
    const piece = period.subarray(start, start + data.length - filled);
    data.set(piece, filled);
    filled += piece.length;
  }
  return { data, shape };
}

export function randomInputs(item: ProductCase, { a, b, scales }: Shapes): Inputs {
  const { dtype } = item;
  const weights = Array.from({ length: copiesOf(item) }, () =>
    scales
      ? { b: randomTensor("u8", b), scales: randomTensor(dtype, scales, SCALE_MAGNITUDE) }
      : { b: randomTensor(dtype, b) },
  );
  return { a: randomTensor(dtype, a), weights };
}

/** The item whose turn it is. */
export const inTurn = <T>(items: readonly T[], turn: number) => items[turn % items.length] as T;
