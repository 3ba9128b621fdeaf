// Seeded random cases of attention. They are counted apart from the products', and cost more.
import type { Attention, Tensor } from "wgemm";
import { attentionFamilies, type Case, type Fill } from "../corpus/case.ts";
import { CaseBuilder, fixed, type Size } from "./builder.ts";
import { Random } from "./random.ts";

const kernels = [...attentionFamilies, "auto"];
export const ATTENTION_CASES_A_ROUND = kernels.length;
/** A limit on the head size for quick tests, as larger heads take long to compile. */
export const SMALL_HEADS = 24;

const LEAST_FLOAT = { f32: -3.4028234663852886e38, f16: -65504 };

/** Small, or on or beside the edge of a tile. */
function sequence(random: Random, edges: number[]): number {
  if (random.chance(0.3)) return random.between(1, 20);
  return random.pick(edges) + random.pick([-1, 0, 0, 1, 3]);
}

function headSize(random: Random, most: number): number {
  const usual = [1, 5, 8, 16, 16, 24, 40, 64, 64, 80, 128, 256].filter((size) => size <= most);
  return random.chance(0.2) ? random.between(1, most) : random.pick(usual);
}

function randomSettings(random: Random, keys: number): Partial<Attention> {
  const settings: Partial<Attention> = { causal: random.chance(0.5) };
  if (random.chance(0.3)) {
    const right = settings.causal ? -1 : random.between(0, 20);
    settings.window = [random.pick([-1, 0, random.between(1, keys)]), right];
  }
  if ((settings.causal || settings.window) && random.chance(0.35)) {
    settings.queryOffset = random.between(-8, keys);
  }
  if (random.chance(0.2)) settings.softcap = random.pick([1, 30]);
  if (random.chance(0.2)) settings.scale = random.pick([-0.3, 0, 1]);
  return settings;
}

/** `scores` is the shape that it broadcasts to. */
function randomMask(random: Random, builder: CaseBuilder, scores: Size[]): Tensor {
  const tail = scores.slice(random.pick([0, 0, 0, 1, 2, 3]));
  const shape = tail.map((size, axis) =>
    random.chance(axis === tail.length - 1 ? 0.1 : 0.4) ? fixed(1) : size,
  );
  const dtype = random.pick(["u8", "f16", "f32"]);
  if (dtype === "u8") return builder.input("mask", dtype, shape, { fill: { integers: [0, 2] } });
  const values = [0, 0, 0, 1.5, -2, "-Infinity", "-Infinity", LEAST_FLOAT[dtype]];
  // The first is 0, or the whole mask of a small shape might hide every key.
  const fill: Fill = [0, ...Array.from({ length: 36 }, () => random.pick(values))];
  return builder.input("mask", dtype, shape, { fill });
}

function randomAttention(random: Random, builder: CaseBuilder, mostHeadSize: number): Attention {
  const kvHeads = random.pick([1, 1, 2, 3]);
  const heads = fixed(kvHeads * random.pick([1, 1, 2, 3, 4, 9]));
  const mostKeys = sequence(random, [16, 32, 64, 96, 128, 260]);
  const batch = builder.size(random.between(1, 2));
  const queries = builder.size(random.chance(0.25) ? 1 : sequence(random, [16, 32, 64, 128]), 0);
  const keys = builder.size(mostKeys, 0);
  const depth = fixed(headSize(random, mostHeadSize));
  const columns = random.chance(0.7) ? depth : fixed(headSize(random, mostHeadSize));

  const usualType = builder.floatType();
  const type = () => (random.chance(0.15) ? builder.floatType() : usualType);
  // From nearly even weights to a few keys that take them all.
  const reach = random.pick([1, 2, 2, 6]);
  const fill: Fill = { reals: [-reach, reach] };
  const problem: Attention = {
    op: "attention",
    q: builder.input("q", type(), [batch, heads, queries, depth], { fill }),
    k: builder.input("k", type(), [batch, fixed(kvHeads), keys, depth], { fill }),
    v: builder.input("v", type(), [batch, fixed(kvHeads), keys, columns]),
    out: builder.plainOutput([batch, heads, queries, columns]),
    ...randomSettings(random, mostKeys),
  };
  if (random.chance(0.4)) problem.mask = randomMask(random, builder, [batch, heads, queries, keys]);
  if (random.chance(0.25)) problem.sinks = builder.input("sinks", builder.floatType(), [heads]);
  if (random.chance(0.35)) {
    const lengths = [random.between(1, mostKeys + 3), random.between(-2, mostKeys)];
    const shape = [random.chance(0.25) ? fixed(1) : batch];
    problem.kvLengths = builder.input("kvLengths", "i32", shape, { fill: lengths, constant: true });
  }
  builder.allowRounding();
  return problem;
}

function attentionCase(seed: number, index: number, mostHeadSize: number): Case<Attention> {
  const family = kernels[index % kernels.length];
  const name = `property ${seed}.${index} attention with heads up to ${mostHeadSize}`;
  const random = new Random(name);
  const builder = new CaseBuilder(random);
  const problem = randomAttention(random, builder, mostHeadSize);

  const onMatrices = family === "subgroup_matrix";
  if (onMatrices && [problem.q, problem.k, problem.v].some(({ dtype }) => dtype === "f32")) {
    problem.precision = { f16Inputs: true };
  }
  const split = random.pick([0, 0, 0, 2, 5, 19]);
  return {
    name,
    problem,
    kernels: [family === "auto" ? family : `${family}:split=${split}`],
    candidate: random.between(0, 999) / 1000,
    devices: [onMatrices || random.chance(0.6) ? "adapter" : "default"],
    maxDispatchFlops: random.chance(0.15) ? 2_000_000 : 0,
    ...builder.finish(),
  };
}

export function attentionCases(seed: number, count: number, mostHeadSize = 256): Case<Attention>[] {
  return Array.from({ length: count }, (_, index) => attentionCase(seed, index, mostHeadSize));
}
