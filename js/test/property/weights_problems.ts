// Random products for each kind of weights. Any of them may be gated.
import type { BlockFormat, DType, Gating, IntegerQuantization, Matmul } from "wgemm";
import type { Fill } from "../corpus/case.ts";
import { largest } from "../corpus/layout.ts";
import { blocks, randomBlocks } from "./blocks.ts";
import { type CaseBuilder, fixed, type Size } from "./builder.ts";
import { CODES, length, randomBatch, randomQuantization } from "./matmul.ts";
import type { Random } from "./random.ts";

/** All the sizes of a product but K. A vector has no `rows`. */
interface Frame extends ReturnType<typeof randomBatch> {
  rows: Size[];
  n: Size;
  gated: Gating;
}

function randomFrame(
  random: Random,
  builder: CaseBuilder,
  b: { isFixed: boolean; mayHaveBatch: boolean },
): Frame {
  const gated = random.chance(0.4) ? random.pick(["halves", "interleaved"]) : "none";
  const aIsVector = random.chance(0.07);
  const m = random.pick([1, 2, 3, length(random), length(random), length(random)]);
  const rows = aIsVector ? [] : [builder.size(m, 0)];
  const columns = gated === "none" ? length(random) : 2 * Math.ceil(length(random) / 2);
  const n = b.isFixed || gated !== "none" ? fixed(columns) : builder.size(columns);
  const owners = b.mayHaveBatch ? (aIsVector ? "b" : "either") : aIsVector ? "neither" : "a";
  return { rows, n, gated, ...randomBatch(random, builder, owners, b.isFixed) };
}

function randomA(random: Random, builder: CaseBuilder, dtype: DType, frame: Frame, k: Size) {
  const { aBatch, rows } = frame;
  const transA = rows.length > 0 && random.chance(0.25);
  const shape = [...aBatch, ...(transA ? [k, ...rows] : [...rows, k])];
  return { a: builder.input("a", dtype, shape), transA };
}

const productShapeOf = ({ batch, rows, n }: Frame) => [...batch, ...rows, n];

function randomOutput(builder: CaseBuilder, frame: Frame) {
  const { n, gated } = frame;
  // The product of two sums has more bits than f32.
  if (gated !== "none") builder.allowRounding();
  return { gated, ...builder.output(productShapeOf(frame), n, gated !== "none") };
}

/** An a and a b that hold one element for each value. */
function randomFactors(random: Random, builder: CaseBuilder, aType: DType, bType: DType) {
  const constantB = random.chance(0.25);
  const frame = randomFrame(random, builder, { isFixed: constantB, mayHaveBatch: true });
  const depth = random.chance(0.2) ? random.pick([0, 300, 515, 1024]) : length(random);
  const k = constantB ? fixed(depth) : builder.size(depth, 0);
  const transB = random.chance(0.5);
  const bShape = [...frame.bBatch, ...(transB ? [frame.n, k] : [k, frame.n])];
  const factors = {
    ...randomA(random, builder, aType, frame, k),
    b: builder.input("b", bType, bShape, { constant: constantB }),
    transB,
    constantB,
  };
  return { frame, factors };
}

export function randomDense(random: Random, builder: CaseBuilder): Matmul {
  const bType = random.chance(0.5) ? "bf16" : builder.floatType();
  const { frame, factors } = randomFactors(random, builder, builder.floatType(), bType);
  return { op: "matmul", ...factors, ...randomOutput(builder, frame) };
}

export function randomCodes(random: Random, builder: CaseBuilder): Matmul {
  const bits = random.pick([2, 2, 4, 8]);
  const blockSize = random.pick([16, 32, 32, 64, 128, 256]);
  const count = random.between(1, blockSize > 64 ? 3 : 7);
  const k = count * blockSize - (random.chance(0.4) ? random.between(1, blockSize - 1) : 0);
  const frame = randomFrame(random, builder, { isFixed: true, mayHaveBatch: false });
  const n = largest(frame.n.dim);
  return {
    op: "matmul",
    ...randomA(random, builder, builder.floatType(), frame, fixed(k)),
    b: builder.input("b", "u8", [n, count, (blockSize * bits) / 8].map(fixed), CODES),
    quantization: randomQuantization(random, builder, { bits, blockSize, blocks: count, n }),
    ...randomOutput(builder, frame),
  };
}

export function randomBlockFormat(random: Random, builder: CaseBuilder): Matmul {
  const blockFormat = random.pick(Object.keys(blocks) as BlockFormat[]);
  const { weights, bytes } = blocks[blockFormat];
  const count = random.between(1, weights > 32 ? 3 : 9);
  const constantB = random.chance(0.25);
  const frame = randomFrame(random, builder, { isFixed: true, mayHaveBatch: true });
  const powersOfTwo = random.chance(0.7);
  if (!powersOfTwo) builder.allowRounding();
  return {
    op: "matmul",
    ...randomA(random, builder, builder.floatType(), frame, fixed(count * weights)),
    b: builder.input("b", "u8", [...frame.bBatch, frame.n, fixed(count * bytes)], {
      ...CODES,
      constant: constantB,
      fill: randomBlocks(random, blockFormat, powersOfTwo),
    }),
    blockFormat,
    constantB,
    ...randomOutput(builder, frame),
  };
}

/** A zero point or a scale has one value, or one for each row or column, and perhaps a batch. */
function randomParameterShape(random: Random, frame: Frame, owner: "a" | "b"): Size[] {
  const { aBatch, bBatch, rows, n } = frame;
  const one = fixed(1);
  if (random.chance(0.3)) return random.pick([[], [one]]);
  if (rows.length === 0 || random.chance(0.6)) return owner === "a" ? rows : [n];
  return owner === "a" ? [...aBatch, ...rows, one] : [...bBatch, one, n];
}

export function randomIntegers(random: Random, builder: CaseBuilder): Matmul {
  const types = { a: random.pick(["i8", "u8"]), b: random.pick(["i8", "u8"]) };
  const { frame, factors } = randomFactors(random, builder, types.a, types.b);
  const givesFloats = frame.gated !== "none" || random.chance(0.3);
  // Such scales keep most outputs within f16's range.
  const fill: Fill = { reals: [0.001, 0.01] };
  const integer: IntegerQuantization = {};
  for (const owner of ["a", "b"] as const) {
    const [zeroPoint, scale] = [`${owner}ZeroPoint`, `${owner}Scale`] as const;
    const shape = () => randomParameterShape(random, frame, owner);
    if (random.chance(0.6)) integer[zeroPoint] = builder.input(zeroPoint, types[owner], shape());
    if (givesFloats && random.chance(0.8)) {
      integer[scale] = builder.input(scale, builder.floatType(), shape(), { fill });
    }
  }
  if (givesFloats) builder.allowRounding();
  const output = givesFloats
    ? randomOutput(builder, frame)
    : { out: builder.plainOutput(productShapeOf(frame), "i32") };
  return { op: "matmul", ...factors, integer, ...output };
}
