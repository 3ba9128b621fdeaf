// Seeded random cases with GGUF's blocks, 2-bit codes, bf16, integers, gates and `int8Inputs`.
// They are counted apart from the other products.
import type { Matmul, Precision } from "wgemm";
import type { Case } from "../corpus/case.ts";
import { CaseBuilder } from "./builder.ts";
import { randomKernel } from "./cases.ts";
import { Random } from "./random.ts";
import { randomBlockFormat, randomCodes, randomDense, randomIntegers } from "./weights_problems.ts";

const generators = {
  blocks: randomBlockFormat,
  codes: randomCodes,
  dense: randomDense,
  integers: randomIntegers,
};
type Kind = keyof typeof generators;
type Pair = [Kind, family: string];

/** They have every kind and every family. */
const quickPairs: Pair[] = [
  ["blocks", "gemv"],
  ["blocks", "tiled"],
  ["blocks", "subgroup_matrix"],
  ["blocks", "int8_inputs"],
  ["codes", "direct"],
  ["dense", "naive"],
  ["integers", "gemv"],
  ["integers", "tiled"],
];
const on = (kind: Kind, ...families: string[]) => families.map((family): Pair => [kind, family]);
/** Cases go round these, so that every kind meets every family that takes it. */
const pairs = [
  ...quickPairs,
  ...on("blocks", "direct", "naive", "auto"),
  ...on("codes", "gemv", "tiled", "subgroup_matrix", "int8_inputs", "naive", "auto"),
  ...on("dense", "gemv", "tiled", "subgroup_matrix", "direct", "auto"),
  ...on("integers", "subgroup_matrix", "auto"),
];
export const QUICK_WEIGHTS_CASES = quickPairs.length;
export const WEIGHTS_CASES_A_ROUND = pairs.length;

/** The kernels on dot products of bytes have settings of their own. */
function randomDotKernel(random: Random, family: string): string {
  const settings = [];
  if (family === "tiled" && random.chance(0.3)) settings.push("realign=1");
  else if (family !== "int8_inputs" && random.chance(0.35)) {
    settings.push(`split=${random.pick([2, 3, 5])}`);
  }
  if (random.chance(0.25)) settings.push("dot4=0");
  if (family !== "gemv") settings.push(`prefetch=${random.pick([0, 1])}`);
  return settings.length > 0 ? `${family}:${settings}` : family;
}

function randomPrecision(random: Random, problem: Matmul, family: string): Precision {
  const { a, b, quantization, blockFormat } = problem;
  const isQuantized = Boolean(quantization ?? blockFormat);
  const floats = [a, quantization?.scales ?? b];
  const isWide = floats.some(({ dtype }) => dtype === "f32" || dtype === "bf16");
  return {
    f16Inputs: family === "subgroup_matrix" && isWide,
    int8Inputs:
      family === "int8_inputs" || (family === "auto" && isQuantized && random.chance(0.5)),
  };
}

/** `naive` has no gates, and `int8_inputs` writes no output that is contiguous down its columns. */
function takes(family: string, { gated = "none", out }: Matmul): boolean {
  if (family === "naive") return gated === "none";
  return family !== "int8_inputs" || !out?.strides?.slice(0, -1).includes(1);
}

function randomProblem(random: Random, kind: Kind, family: string) {
  for (;;) {
    const lengthRandom = random.chance(0.3) ? random : undefined;
    const builder = new CaseBuilder(random, lengthRandom, ["f32", "f16", "bf16"]);
    const problem = generators[kind](random, builder);
    if (takes(family, problem)) return { problem, builder };
  }
}

function weightsCase(seed: number, index: number): Case<Matmul> {
  const [kind, family] = pairs[index % pairs.length];
  const name = `property ${seed}.${index} weights as ${kind}`;
  const random = new Random(name);
  const { problem, builder } = randomProblem(random, kind, family);

  const onMatrices = family === "subgroup_matrix";
  problem.precision = randomPrecision(random, problem, family);
  // A block's weights can have more bits than the f16 that matrices take.
  const mayRoundWeights = kind === "blocks" && (onMatrices || family === "auto");
  if (mayRoundWeights || problem.precision.int8Inputs) builder.allowRounding();

  const device = onMatrices || random.chance(0.6) ? "adapter" : "default";
  const onDotProducts =
    family === "int8_inputs" || (kind === "integers" && !onMatrices && family !== "auto");
  const kernel = onDotProducts
    ? randomDotKernel(random, family)
    : randomKernel(random, family, device === "adapter");
  // Large tiles take long to compile, so the quick cases leave the tile to the planner.
  const takesAnyTile = index >= QUICK_WEIGHTS_CASES && random.chance(0.4);
  return {
    name,
    problem,
    kernels: [kernel],
    candidate: takesAnyTile ? random.between(0, 999) / 1000 : undefined,
    devices: [device],
    maxDispatchFlops: random.chance(0.15) ? 200_000 : 0,
    ...builder.finish(),
  };
}

export function weightsCases(seed: number, count: number): Case<Matmul>[] {
  return Array.from({ length: count }, (_, index) => weightsCase(seed, index));
}
