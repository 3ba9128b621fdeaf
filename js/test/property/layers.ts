// Seeded random cases with every kind of convolution and the whole epilogue. They are counted apart
// from the other products.
import type { Case } from "../corpus/case.ts";
import { CaseBuilder } from "./builder.ts";
import { randomKernel } from "./cases.ts";
import { randomConv2d } from "./conv.ts";
import { type ConvWishes, randomConv1d, randomConvTranspose } from "./conv_kinds.ts";
import { randomMatmul } from "./matmul.ts";
import { Random } from "./random.ts";
import { randomCodes, randomDense, randomIntegers } from "./weights_problems.ts";

const generators = {
  transposed: randomConvTranspose,
  conv1d: randomConv1d,
  conv2d: (random: Random, builder: CaseBuilder, wishes: ConvWishes) =>
    randomConv2d(random, builder, wishes.depthwise),
  matmul: randomMatmul,
  dense: randomDense,
  codes: randomCodes,
  integers: randomIntegers,
};
type Kind = keyof typeof generators;
type Pair = [Kind, family: string];

const on = (kind: Kind, ...families: string[]) => families.map((family): Pair => [kind, family]);
const quickPairs = [
  ...on("transposed", "tiled", "subgroup_matrix", "gemv", "depthwise"),
  ...on("conv1d", "direct"),
  ...on("matmul", "naive"),
];
/** Cases go round these. The transposed convolution has the most that can go wrong. */
const pairs = [
  ...quickPairs,
  ...on("transposed", "direct", "naive", "auto", "tiled", "subgroup_matrix", "naive"),
  ...on("conv1d", "tiled", "subgroup_matrix", "gemv", "depthwise", "naive"),
  ...on("conv2d", "tiled", "depthwise"),
  ...on("dense", "gemv", "subgroup_matrix"),
  ...on("codes", "gemv", "auto"),
  ...on("integers", "auto"),
];
export const QUICK_LAYER_CASES = quickPairs.length;
export const LAYER_CASES_A_ROUND = pairs.length;

function layerCase(seed: number, index: number): Case {
  const [kind, family] = pairs[index % pairs.length];
  const name = `property ${seed}.${index} layer ${kind}`;
  const random = new Random(name);
  const builder = new CaseBuilder(random, random.chance(0.2) ? random : undefined, [
    "f32",
    "f16",
    "f16",
    "bf16",
  ]);
  builder.hasFullEpilogues = true;
  const isCut = (kind === "transposed" || kind === "conv1d") && random.chance(0.25);
  builder.isDense = isCut;
  const problem = generators[kind](random, builder, { depthwise: family === "depthwise", isCut });

  const onMatrices = family === "subgroup_matrix";
  if (onMatrices) problem.precision = { f16Inputs: true };
  if (kind === "codes" && family === "auto") {
    problem.precision = { int8Inputs: true };
    builder.allowRounding();
  }
  const device = onMatrices || random.chance(0.5) ? "adapter" : "default";
  // Only split-K can bind every operand at once or cut k, so the planner is left free to choose it.
  const kernel = randomKernel(random, family, device === "adapter").replace("realign=1,", "");
  return {
    name,
    problem,
    kernels: [kernel],
    devices: [device],
    maxDispatchFlops: random.chance(0.15) ? 200_000 : 0,
    maxBindingBytes: isCut ? 32_768 : undefined,
    ...builder.finish(),
  };
}

export function layerCases(seed: number, count: number): Case[] {
  return Array.from({ length: count }, (_, index) => layerCase(seed, index));
}
