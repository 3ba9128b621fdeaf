// Weights in place of a model's file. A name always gives the same ones.
import { BLOCK, type MatrixShape, type Model } from "./model.ts";

/** [outputs, inputs], as f16 or as 4-bit codes with f16 scales. */
export interface HostMatrix {
  b: Uint32Array<ArrayBuffer>;
  scales?: Uint32Array<ArrayBuffer>;
}

export function randomWords(name: string, count: number): Uint32Array<ArrayBuffer> {
  let state = 1;
  for (const letter of name) state = Math.imul(state ^ letter.charCodeAt(0), 0x9e3779b1) | 1;
  const words = new Uint32Array(count);
  for (let i = 0; i < count; ++i) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    words[i] = state;
  }
  return words;
}

/** Random signs and fractions under one exponent, as rounding a billion numbers would be slow. */
function randomHalves(name: string, count: number, rootMeanSquare: number) {
  const MEAN_SIGNIFICAND = 1.5;
  const exponent = (15 + Math.round(Math.log2(rootMeanSquare / MEAN_SIGNIFICAND))) << 10;
  const words = randomWords(name, count / 2);
  for (let i = 0; i < words.length; ++i) {
    words[i] = ((words[i] as number) & 0x83ff83ff) | exponent | (exponent << 16);
  }
  return words;
}

/** Its outputs are about as large as its inputs, so that no layer drowns out the others. */
export function randomMatrix({ format }: Model, name: string, shape: MatrixShape): HostMatrix {
  const [outputs, inputs] = shape;
  const count = outputs * inputs;
  const size = inputs ** -0.5;
  if (format === "f16") return { b: randomHalves(name, count, size) };
  const CODE_SIZE = Math.sqrt(21.5);
  return {
    b: randomWords(name, count / 8),
    scales: randomHalves(`${name}.scales`, count / BLOCK, size / CODE_SIZE),
  };
}

export function randomGain({ width }: Model, name: string): Float32Array<ArrayBuffer> {
  return Float32Array.from(randomWords(name, width), (word) => 0.75 + word / 2 ** 33);
}
