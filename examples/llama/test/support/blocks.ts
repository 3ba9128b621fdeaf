// Random blocks in some of GGUF's formats, each with the weights that it stands for.
import { fromBf16, fromF16, toBf16, toF16 } from "wgemm";
import { seeded } from "./tiny_model.ts";

export interface Block {
  bytes: number[];
  weights: number[];
}

const bytesOf = (bits: number) => [bits & 255, bits >> 8];
const range = <T>(length: number, at: (i: number) => T) => Array.from({ length }, (_, i) => at(i));

/** For each type, makes a block whose weights are at most about `size`. */
export function blockMakers() {
  const random = seeded();
  const below = (length: number, limit: number) =>
    range(length, () => Math.floor(((random() + 1) / 2) * limit));
  // Powers of two keep every weight exact in f32.
  const step = (size: number) => 2 ** Math.round(Math.log2(size));
  return {
    F16(size: number): Block {
      const bits = toF16(size * random());
      return { bytes: bytesOf(bits), weights: [fromF16(bits)] };
    },
    BF16(size: number): Block {
      const bits = toBf16(size * random());
      return { bytes: bytesOf(bits), weights: [fromBf16(bits)] };
    },
    Q8_0(size: number): Block {
      const [d, codes] = [step(size / 128), below(32, 256).map((code) => code - 128)];
      return { bytes: [...bytesOf(toF16(d)), ...codes], weights: codes.map((code) => d * code) };
    },
    MXFP4(size: number): Block {
      const [d, codes] = [step(size / 5), below(32, 16)];
      const levels = [0, 0.5, 1, 1.5, 2, 3, 4, 6];
      return {
        bytes: [127 + Math.log2(d), ...range(16, (i) => codes[i] | (codes[i + 16] << 4))],
        weights: codes.map((code) => (code < 8 ? d : -d) * levels[code % 8]),
      };
    },
    Q4_K(size: number): Block {
      const [d, codes, scales, mins] = [
        step(size / 512),
        below(256, 16),
        below(8, 64),
        below(8, 64),
      ];
      const firstSix = (list: number[]) => range(4, (i) => list[i] | ((list[i + 4] >> 4) << 6));
      const pairAt = (i: number) => 64 * (i >> 5) + (i % 32);
      return {
        bytes: [
          ...[d, 8 * d].flatMap((value) => bytesOf(toF16(value))),
          ...[scales, mins].flatMap(firstSix),
          ...range(4, (i) => (scales[i + 4] & 15) | ((mins[i + 4] & 15) << 4)),
          ...range(128, (i) => codes[pairAt(i)] | (codes[pairAt(i) + 32] << 4)),
        ],
        weights: codes.map((code, i) => d * scales[i >> 5] * code - 8 * d * mins[i >> 5]),
      };
    },
    Q6_K(size: number): Block {
      const [d, codes] = [step(size / 2048), below(256, 64)];
      const scales = below(16, 256).map((scale) => scale - 128);
      const [low, high] = [Array(128).fill(0), Array(64).fill(0)];
      for (const [i, code] of codes.entries()) {
        low[64 * (i >> 7) + (i % 64)] |= (code & 15) << (4 * ((i >> 6) % 2));
        high[32 * (i >> 7) + (i % 32)] |= (code >> 4) << (2 * ((i >> 5) % 4));
      }
      return {
        bytes: [...low, ...high, ...scales, ...bytesOf(toF16(d))],
        weights: codes.map((code, i) => d * scales[i >> 4] * (code - 32)),
      };
    },
  };
}

export type BlockType = keyof ReturnType<typeof blockMakers>;
