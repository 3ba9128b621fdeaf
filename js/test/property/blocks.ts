// Random bytes that are valid blocks of GGUF's formats.
import { type BlockFormat, toF16 } from "wgemm";
import type { Fill } from "../corpus/case.ts";
import type { Random } from "./random.ts";

interface Block {
  weights: number;
  bytes: number;
  /** Which of its bytes hold floats: one or two f16, or MXFP4's exponent. */
  scaleBytes: number[];
  /** With a scale of 1, its weights stay below 2 to this power. */
  rangeBits: number;
}

export const blocks: Record<BlockFormat, Block> = {
  Q4_0: { weights: 32, bytes: 18, scaleBytes: [0, 1], rangeBits: 4 },
  Q4_1: { weights: 32, bytes: 20, scaleBytes: [0, 1, 2, 3], rangeBits: 5 },
  Q5_0: { weights: 32, bytes: 22, scaleBytes: [0, 1], rangeBits: 5 },
  Q5_1: { weights: 32, bytes: 24, scaleBytes: [0, 1, 2, 3], rangeBits: 6 },
  Q8_0: { weights: 32, bytes: 34, scaleBytes: [0, 1], rangeBits: 8 },
  Q2_K: { weights: 256, bytes: 84, scaleBytes: [80, 81, 82, 83], rangeBits: 6 },
  Q3_K: { weights: 256, bytes: 110, scaleBytes: [108, 109], rangeBits: 8 },
  Q4_K: { weights: 256, bytes: 144, scaleBytes: [0, 1, 2, 3], rangeBits: 10 },
  Q5_K: { weights: 256, bytes: 176, scaleBytes: [0, 1, 2, 3], rangeBits: 11 },
  Q6_K: { weights: 256, bytes: 210, scaleBytes: [208, 209], rangeBits: 13 },
  IQ4_NL: { weights: 32, bytes: 18, scaleBytes: [0, 1], rangeBits: 7 },
  MXFP4: { weights: 32, bytes: 17, scaleBytes: [0], rangeBits: 3 },
};

/** They repeat after a prime number, so that neighbouring blocks and rows differ. */
const SCALES = 11;
const MXFP4_BIAS = 127;

/** Its weights are below 16. Sums of them are exact in f32 if the scales are powers of two. */
export function randomBlocks(random: Random, format: BlockFormat, powersOfTwo: boolean): Fill {
  const { bytes, scaleBytes, rangeBits } = blocks[format];
  const scales = Array.from({ length: SCALES }, () => {
    const exponent = random.between(1, 3) - rangeBits;
    if (format === "MXFP4") return [MXFP4_BIAS + exponent];
    const significand = powersOfTwo ? 1 : 1 + random.between(0, 1023) / 1024;
    const half = toF16(random.pick([1, -1]) * significand * 2 ** exponent);
    return [half & 255, half >> 8];
  });
  return { integers: [0, 255], except: { every: bytes, at: scaleBytes, fill: scales.flat() } };
}
