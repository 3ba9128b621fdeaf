// Seeded random cases for the kernels that have passes before their product: Winograd's, that of
// `splitF32`, and the tensor cores' on a copy of NCHW images.
import type { Case } from "../corpus/case.ts";
import { CaseBuilder, type Float } from "./builder.ts";
import { randomConv2d } from "./conv.ts";
import { randomConv1d, randomConvTranspose } from "./conv_kinds.ts";
import { randomMatmul } from "./matmul.ts";
import { Random } from "./random.ts";
import { randomDense } from "./weights_problems.ts";

const HALVES = "subgroup_matrix_halves";
const REALIGNED = "subgroup_matrix:realign=1";
const whole = { depthwise: false, isCut: false };
const planar = { ...whole, isPlanar: true };

type Generator = (random: Random, builder: CaseBuilder) => Case["problem"];
/** Cases go round these. */
const kinds: [kernel: string, Generator][] = [
  ["winograd", (random, builder) => randomConv2d(random, builder, false, "winograd")],
  [HALVES, randomMatmul],
  [REALIGNED, (random, builder) => randomConv2d(random, builder, false, "planar")],
  [HALVES, (random, builder) => randomConv2d(random, builder, false)],
  ["winograd", (random, builder) => randomConv2d(random, builder, false, "winograd")],
  [HALVES, (random, builder) => randomConvTranspose(random, builder, whole)],
  [REALIGNED, (random, builder) => randomConvTranspose(random, builder, planar)],
  ["winograd", (random, builder) => randomConv2d(random, builder, false, "winograd")],
  [HALVES, randomDense],
  [REALIGNED, (random, builder) => randomConv1d(random, builder, planar)],
  [HALVES, (random, builder) => randomConv1d(random, builder, whole)],
];
export const QUICK_PASS_CASES = 4;
export const PASS_CASES_A_ROUND = kinds.length;

const typesFor: Record<string, Float[]> = {
  winograd: ["f32", "f32", "f16", "bf16"],
  [HALVES]: ["f32", "f32", "bf16"],
  [REALIGNED]: ["f16", "f16", "bf16"],
};

function passCase(seed: number, index: number): Case {
  const [family, generate] = kinds[index % kinds.length];
  const name = `property ${seed}.${index} passes`;
  const random = new Random(name);
  const isWinograd = family === "winograd";
  const lengths = !isWinograd && random.chance(0.2) ? random : undefined;
  const builder = new CaseBuilder(random, lengths, typesFor[family]);
  builder.hasFullEpilogues = random.chance(0.5);
  // Beside a, b, the output and the two maxima, that leaves three storage buffers.
  builder.mostTerms = family === HALVES ? 3 : 5;
  if (isWinograd) builder.allowRounding();
  const problem = generate(random, builder);
  problem.precision = {
    winograd: isWinograd,
    splitF32: family === HALVES,
    f16Inputs: family === REALIGNED,
  };

  const settings = [`prefetch=${random.pick([0, 1])}`];
  if (family === HALVES && random.chance(0.3)) settings.push(`split=${random.pick([2, 3])}`);
  if (random.chance(0.2)) settings.push("unroll=0");
  return {
    name,
    problem,
    kernels: [`${family}${family.includes(":") ? "," : ":"}${settings}`],
    devices: [isWinograd && random.chance(0.5) ? "default" : "adapter"],
    maxDispatchFlops: random.chance(0.15) ? 200_000 : 0,
    ...builder.finish(),
  };
}

export function passCases(seed: number, count: number): Case[] {
  return Array.from({ length: count }, (_, index) => passCase(seed, index));
}
