import type { Matmul, Quantization } from "wgemm";
import { type CaseBuilder, fixed, type Size } from "./builder.ts";
import type { Random } from "./random.ts";

/** Small, or on or beside the edge of a tile. */
export function length(random: Random): number {
  if (random.chance(0.4)) return random.between(1, 20);
  return random.pick([8, 16, 32, 40, 64, 72, 128, 136]) + random.pick([-1, 0, 0, 0, 1, 3]);
}

/** The output's batch axes, and those of a and b. `owners` says which operands may have any. */
export function randomBatch(
  random: Random,
  builder: CaseBuilder,
  owners: "neither" | "a" | "b" | "either",
  isBFixed: boolean,
) {
  const batch: Size[] = [];
  const [aBatch, bBatch]: Size[][] = [[], []];
  for (let axes = owners === "neither" ? 0 : random.pick([0, 0, 1, 1, 2, 3]); axes > 0; axes--) {
    const owner = owners === "either" ? random.pick(["a", "b", "both", "both"]) : owners;
    const most = random.between(1, 3);
    const size = owner !== "a" && isBFixed ? fixed(most) : builder.size(most);
    batch.push(size);
    // An operand leaves out the leading axes that it would broadcast.
    if (owner !== "b" || aBatch.length > 0) aBatch.push(owner === "b" ? fixed(1) : size);
    if (owner !== "a" || bBatch.length > 0) bBatch.push(owner === "a" ? fixed(1) : size);
  }
  return { batch, aBatch, bBatch };
}

export function randomMatmul(random: Random, builder: CaseBuilder): Matmul {
  const constantB = random.chance(0.2);
  const sizeInB = (max: number, min?: number) => (constantB ? fixed(max) : builder.size(max, min));
  const [aIsVector, bIsVector] = [random.chance(0.07), random.chance(0.07)];
  const m = builder.size(random.chance(0.02) ? 0 : length(random), 0);
  const n = sizeInB(length(random));
  const k = sizeInB(random.chance(0.1) ? random.pick([0, 300, 515, 1024]) : length(random), 0);

  const owners = aIsVector ? (bIsVector ? "neither" : "b") : bIsVector ? "a" : "either";
  const { batch, aBatch, bBatch } = randomBatch(random, builder, owners, constantB);

  const transA = !aIsVector && random.chance(0.35);
  const transB = !bIsVector && random.chance(0.45);
  const aShape = aIsVector ? [k] : [...aBatch, ...(transA ? [k, m] : [m, k])];
  const bShape = bIsVector ? [k] : [...bBatch, ...(transB ? [n, k] : [k, n])];
  const outShape = [...batch, ...(aIsVector ? [] : [m]), ...(bIsVector ? [] : [n])];
  return {
    op: "matmul",
    a: builder.input("a", builder.floatType(), aShape),
    b: builder.input("b", builder.floatType(), bShape, { constant: constantB }),
    transA,
    transB,
    constantB,
    ...builder.output(outShape, bIsVector ? undefined : n),
  };
}

/** Codes and blocks are dense, and start on a word. */
export const CODES = { dense: true, leastAlignment: 4 };

export function randomQuantization(
  random: Random,
  builder: CaseBuilder,
  { bits, blockSize, blocks, n }: { bits: 2 | 4 | 8; blockSize: number; blocks: number; n: number },
): Quantization {
  const dense = { dense: true };
  const perRow = (count: number) => (random.chance(0.25) ? [n * count] : [n, count]).map(fixed);
  const scaleType = builder.floatType();
  const quantization: Quantization = {
    bits,
    blockSize: random.pick([blockSize, 0]),
    scales: builder.input("scales", scaleType, perRow(blocks), {
      ...dense,
      fill: { integers: [-4, 4], times: 0.125 },
    }),
  };
  const zeroPoints = random.pick(["none", "packed", "floats"]);
  if (zeroPoints === "packed") {
    const shape = perRow(Math.ceil((blocks * bits) / 8));
    quantization.zeroPoints = builder.input("zeroPoints", "u8", shape, dense);
  } else if (zeroPoints === "floats") {
    quantization.zeroPoints = builder.input("zeroPoints", scaleType, perRow(blocks), {
      ...dense,
      fill: { integers: [0, 30], times: 0.5 },
    });
  }
  return quantization;
}

export function randomQuantizedMatmul(random: Random, builder: CaseBuilder): Matmul {
  const bits = random.pick([4, 4, 8]);
  const blockSize = random.pick([16, 32, 32, 64, 128, 256]);
  const blocks = random.between(1, blockSize > 64 ? 3 : 7);
  const k = blocks * blockSize - (random.chance(0.4) ? random.between(1, blockSize - 1) : 0);
  const n = length(random);
  const rows = [builder.size(random.pick([1, 2, 3, length(random), length(random)]))];
  if (random.chance(0.2)) rows.unshift(builder.size(random.between(1, 3)));

  const quantization = randomQuantization(random, builder, { bits, blockSize, blocks, n });
  return {
    op: "matmul",
    a: builder.input("a", builder.floatType(), [...rows, fixed(k)]),
    b: builder.input("b", "u8", [n, blocks, (blockSize * bits) / 8].map(fixed), CODES),
    quantization,
    ...builder.output([...rows, fixed(n)], fixed(n)),
  };
}
