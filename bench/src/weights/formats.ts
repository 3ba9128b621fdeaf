// The formats of weights.json, and their sizes.
import type { BlockFormat } from "wgemm";

/** Of `MatMulNBits`, in blocks of 32 with f16 scales. */
export type CodesFormat = "2-bit" | "4-bit" | "8-bit";
export type DenseFormat = "i8" | "bf16" | "f16";
export type WeightFormat = BlockFormat | CodesFormat | DenseFormat;

/** A block's weights, and its bytes with its scales. */
const blocks: Record<WeightFormat, [weights: number, bytes: number]> = {
  Q4_0: [32, 18],
  Q4_1: [32, 20],
  Q5_0: [32, 22],
  Q5_1: [32, 24],
  Q8_0: [32, 34],
  Q2_K: [256, 84],
  Q3_K: [256, 110],
  Q4_K: [256, 144],
  Q5_K: [256, 176],
  Q6_K: [256, 210],
  IQ4_NL: [32, 18],
  MXFP4: [32, 17],
  "2-bit": [32, 10],
  "4-bit": [32, 18],
  "8-bit": [32, 34],
  i8: [1, 1],
  bf16: [1, 2],
  f16: [1, 2],
};

export const LARGEST_BLOCK = 256;

export function bitsPerWeight(format: WeightFormat): number {
  const [weights, bytes] = blocks[format];
  return (8 * bytes) / weights;
}
