// Seeded random cases in the corpus's format. A case's name is all that it takes to make it again.
import type { Problem } from "wgemm";
import type { Case } from "../corpus/case.ts";
import { CaseBuilder } from "./builder.ts";
import { randomConv2d } from "./conv.ts";
import { randomMatmul, randomQuantizedMatmul } from "./matmul.ts";
import { Random } from "./random.ts";

const generators = {
  matmul: randomMatmul,
  quantized: randomQuantizedMatmul,
  conv2d: (random: Random, builder: CaseBuilder) => randomConv2d(random, builder, false),
  depthwise: (random: Random, builder: CaseBuilder) => randomConv2d(random, builder, true),
};
type Kind = keyof typeof generators;

const general = ["tiled", "subgroup_matrix", "gemv", "direct", "naive", "auto"];
/** Cases go round these, so that every family meets every kind of problem. */
const pairs = [
  ...general.flatMap((family) =>
    (["matmul", "conv2d", "quantized"] as const).map((kind): [Kind, string] => [kind, family]),
  ),
  ["depthwise", "depthwise"],
  ["depthwise", "auto"],
] satisfies [Kind, string][];
export const CASES_A_ROUND = pairs.length;

export function randomKernel(random: Random, family: string, hasSubgroups: boolean): string {
  if (!["tiled", "subgroup_matrix", "gemv", "direct"].includes(family)) return family;
  const settings = [];
  if (family === "subgroup_matrix" && random.chance(0.5)) settings.push("realign=1");
  else if (random.chance(0.3)) settings.push(`split=${random.pick([2, 3, 5])}`);
  if (random.chance(0.2)) settings.push("unroll=0");
  if (["tiled", "subgroup_matrix"].includes(family)) {
    settings.push(`prefetch=${random.pick([0, 1])}`, `leave=${random.pick([0, 1])}`);
  }
  // Its threads take four rows each, which lets them stage whole groups.
  if (family === "tiled" && random.chance(0.3)) settings.push("tile=32x32x32", "block=4x4");
  if (["gemv", "direct"].includes(family) && hasSubgroups)
    settings.push(`subgroups=${random.pick([0, 1, 1])}`);
  return settings.length > 0 ? `${family}:${settings}` : family;
}

export function propertyCase(seed: number, index: number): Case<Problem> {
  const [kind, family] = pairs[index % pairs.length];
  const name = `property ${seed}.${index} ${kind}`;
  const random = new Random(name);
  const lengthRandom = new Random(`${name} length`);
  const builder = new CaseBuilder(random, lengthRandom.chance(0.3) ? lengthRandom : undefined);
  const problem: Problem = generators[kind](random, builder);

  const onMatrices = family === "subgroup_matrix";
  const allF16 = problem.a.dtype === "f16" && problem.b.dtype === "f16";
  const f16Sums = random.chance(0.06);
  if (f16Sums && kind !== "quantized") {
    builder.allowRounding();
    problem.precision = { f16Inputs: true, f16Sums };
  } else if (onMatrices && !allF16) {
    problem.precision = { f16Inputs: true };
  }
  const device = onMatrices || random.chance(0.6) ? "adapter" : "default";
  return {
    name,
    problem,
    kernels: [randomKernel(random, family, device === "adapter")],
    devices: [device],
    maxDispatchFlops: random.chance(0.15) ? 200_000 : 0,
    ...builder.finish(),
  };
}

export function propertyCases(seed: number, count: number): Case<Problem>[] {
  return Array.from({ length: count }, (_, index) => propertyCase(seed, index));
}
