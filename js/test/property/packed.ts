// Seeded random cases whose constant weights are packed in blocks, for each family that reads them.
import type { Conv2d, Matmul } from "wgemm";
import type { Case } from "../corpus/case.ts";
import { CaseBuilder, type Float, fixed } from "./builder.ts";
import { randomAxis } from "./conv.ts";
import { length, randomBatch } from "./matmul.ts";
import { Random } from "./random.ts";

const PACKED = "subgroup_matrix_packed";
const HALVES = "subgroup_matrix_packed_halves";
/** Cases go round these. */
const kinds = [PACKED, HALVES, "gemv", PACKED, "subgroup_matrix", HALVES, "tiled", "direct"];
export const QUICK_PACKED_CASES = 3;
export const PACKED_CASES_A_ROUND = kinds.length;

interface Weights {
  dtype: Float;
  n: number;
  /** K is a multiple of it. */
  depth: number;
}

function blockedMatmul(random: Random, builder: CaseBuilder, weights: Weights): Matmul {
  const m = builder.size(length(random));
  const [n, k] = [fixed(weights.n), fixed(weights.depth * random.between(1, 5))];
  const { batch, aBatch, bBatch } = randomBatch(random, builder, "either", true);
  const [transA, transB] = [random.chance(0.3), random.chance(0.5)];
  const gated = random.pick(["none", "none", "halves", "interleaved"]);
  // The product of two sums has more bits than f32.
  if (gated !== "none") builder.allowRounding();
  const bShape = [...bBatch, ...(transB ? [n, k] : [k, n])];
  return {
    op: "matmul",
    a: builder.input("a", builder.floatType(), [...aBatch, ...(transA ? [k, m] : [m, k])]),
    b: builder.input("b", weights.dtype, bShape, { constant: true }),
    transA,
    transB,
    gated,
    ...builder.output([...batch, m, n], n, gated !== "none"),
  };
}

function blockedConv(random: Random, builder: CaseBuilder, weights: Weights): Conv2d {
  const groups = random.pick([1, 1, 2]);
  const pointwise = random.chance(0.3);
  const [y, x] = [0, 1].map(() => randomAxis(random, builder, "given", pointwise));
  const batch = builder.size(random.between(1, 2));
  const [inputs, outputs] = [fixed(groups * weights.depth), fixed(groups * weights.n)];
  const filterLayout = random.pick(["oihw", "ohwi", "hwio"]);
  const sizes = { o: groups * weights.n, i: weights.depth, h: y.filter, w: x.filter };
  const filter = [...filterLayout].map((axis) => fixed(sizes[axis as keyof typeof sizes]));
  return {
    op: "conv2d",
    a: builder.input("a", builder.floatType(), [batch, y.input, x.input, inputs]),
    b: builder.input("b", weights.dtype, filter, { constant: true }),
    layout: "nhwc",
    filterLayout,
    stride: [y.stride, x.stride],
    dilation: [y.dilation, x.dilation],
    pads: [y.before, x.before, y.after, x.after],
    groups,
    ...builder.output([batch, y.output, x.output, outputs], outputs),
  };
}

function settingsFor(family: string, random: Random, depth: number): string[] {
  const split = `split=${random.pick([0, 0, 2, 3])}`;
  if (family === "gemv") {
    return [split, `lanes=${random.pick(["8x1", "4x4", "2x16"])}`, `rows=${random.pick([1, 2])}`];
  }
  if (!family.startsWith(PACKED)) return [split];
  const [columns, subgroups] = random.pick([
    [32, 2],
    [64, 2],
    [96, 3],
  ]);
  return [
    split,
    `tile=${random.pick([16, 32])}x${columns}x${depth}`,
    `subgroups=${random.pick([1, depth / 16])}x${subgroups}`,
    `buffers=${random.pick([1, 2])}`,
  ];
}

function packedCase(seed: number, index: number): Case {
  const family = kinds[index % kinds.length];
  const name = `property ${seed}.${index} packed`;
  const random = new Random(name);
  const splits = family === HALVES;
  const builder = new CaseBuilder(
    random,
    random.chance(0.2) ? random : undefined,
    splits ? ["f32", "bf16"] : ["f16", "f16", "f32"],
  );
  builder.hasFullEpilogues = random.chance(0.5);
  // a, b, its halves, the two maxima and the output leave two storage buffers.
  builder.mostTerms = splits ? 2 : 5;
  // The weights are the left matrices only if the output is contiguous along their columns.
  builder.isDense = family.startsWith(PACKED);
  const weights: Weights = {
    dtype: splits ? random.pick(["f32", "f32", "bf16", "f16"]) : "f16",
    n: random.pick([128, 160, 224]),
    depth: random.pick([16, 32]),
  };
  const problem = (random.chance(0.3) ? blockedConv : blockedMatmul)(random, builder, weights);
  return {
    name,
    problem: { ...problem, constantB: true, precision: { splitF32: splits, f16Inputs: !splits } },
    kernels: [`${family}:${settingsFor(family, random, weights.depth)}`],
    devices: ["adapter"],
    maxDispatchFlops: random.chance(0.15) ? 200_000 : 0,
    ...builder.finish(),
  };
}

export function packedCases(seed: number, count: number): Case[] {
  return Array.from({ length: count }, (_, index) => packedCase(seed, index));
}
