// A case of weights.json as a wgemm problem.
import type { Matmul } from "wgemm";
import { BLOCK_SIZE, type WeightsCase } from "../suite.ts";
import { bitsPerWeight } from "./formats.ts";

const CODE_BITS = { "2-bit": 2, "4-bit": 4, "8-bit": 8 } as const;

/** Dense weights are packed if they are constant. Quantized ones are read as they are stored. */
function weightsOf({ format, dtype, n, k, constant }: WeightsCase): Omit<Matmul, "op" | "a"> {
  switch (format) {
    case "i8":
    case "bf16":
    case "f16":
      return { b: { dtype: format, shape: [n, k] }, transB: true, constantB: constant };
    case "2-bit":
    case "4-bit":
    case "8-bit": {
      const [bits, blocks] = [CODE_BITS[format], k / BLOCK_SIZE];
      return {
        b: { dtype: "u8", shape: [n, blocks, (BLOCK_SIZE * bits) / 8] },
        quantization: { bits, blockSize: BLOCK_SIZE, scales: { dtype, shape: [n, blocks] } },
      };
    }
    default:
      return {
        b: { dtype: "u8", shape: [n, (k * bitsPerWeight(format)) / 8] },
        blockFormat: format,
      };
  }
}

export function weightsProblemOf(item: WeightsCase): Matmul {
  return {
    op: "matmul",
    a: { dtype: item.format === "i8" ? "i8" : item.dtype, shape: [item.m, item.k] },
    ...weightsOf(item),
    ...(item.gated && { gated: "halves", epilogue: { activation: "silu" } }),
    ...(item.int8Inputs && { precision: { int8Inputs: true } }),
  };
}
