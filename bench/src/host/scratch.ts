// Scratch against the operands' size. The core decides it, so it is the same in both runtimes.
import { createPlanner, type DeviceCaps } from "wgemm";
import { problemOf } from "../problem.ts";
import type { ProductCase } from "../suite.ts";

export const SCRATCH_SIZES = [64, 256, 1024, 4096, 16384];

const common = { id: "scratch", dtype: "f16" } as const;
const product = (m: number, n: number, k: number): ProductCase => ({
  ...common,
  op: "matmul",
  m,
  n,
  k,
});

/** Few outputs and long sums are what a kernel splits through scratch. */
const families: Record<string, (size: number) => ProductCase> = {
  "S×S×S": (size) => product(size, size, size),
  "1×S×S": (size) => product(1, size, size),
  "64×S×S": (size) => product(64, size, size),
  "256×256×16S": (size) => product(256, 256, 16 * size),
  "conv 3x3: 1×14×14, S to 512": (inputs) => ({
    ...common,
    op: "conv2d",
    batch: 1,
    size: 14,
    inputs,
    outputs: 512,
    filter: 3,
  }),
};

/** For each family and size, the scratch's bytes over the operands'. */
export async function scratchShares(caps: DeviceCaps): Promise<Record<string, number[]>> {
  const shareOf = async (item: ProductCase) => {
    const { run, bufferBytes } = (await createPlanner(problemOf(item), caps)).plan();
    const { a = 0, b = 0, out = 0 } = bufferBytes;
    return run.scratchBytes / (a + b + out);
  };
  const shares: Record<string, number[]> = {};
  for (const [name, family] of Object.entries(families)) {
    shares[name] = await Promise.all(SCRATCH_SIZES.map(family).map(shareOf));
  }
  return shares;
}
