// Whether the process grows as an engine goes on working.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { type BoundOp, type Context, type Problem, upTo } from "wgemm";

const STORAGE = 128;
const IN_PASS = 100;
const MOST = 1000;
const naive = { kernel: "naive:split=0" };

/** By the kind of work: the bytes by which the process grows in each of three runs of it. */
export async function growthOf(context: Context): Promise<Record<string, number[]>> {
  setFlagsFromString("--expose-gc");
  const collect: () => void = runInNewContext("gc");
  const { device } = context;
  const [input, out] = [0, 1].map(() =>
    device.createBuffer({ size: 4 * MOST, usage: STORAGE }),
  ) as [GPUBuffer, GPUBuffer];

  /** `next` is given a number that never repeats. */
  const runs = async (count: number, next: (step: number) => BoundOp | Promise<BoundOp>) => {
    const growth: number[] = [];
    for (let step = 0; growth.length < 3; ) {
      const before = process.memoryUsage.rss();
      for (let passes = 1; passes <= count / IN_PASS; ++passes) {
        const encoder = device.createCommandEncoder();
        const pass = encoder.beginComputePass();
        for (let i = 0; i < IN_PASS; ++i) (await next(step++)).encode(pass);
        pass.end();
        device.queue.submit([encoder.finish()]);
        // Dawn frees an object only once it is collected, and V8 does not know how large it is.
        if (passes % 10 === 0) collect();
        await device.queue.onSubmittedWorkDone();
      }
      growth.push(process.memoryUsage.rss() - before);
    }
    return growth;
  };

  const vector = { shape: [upTo(MOST)], strides: [upTo(1 << 30)] };
  const op = await context.compile({ op: "matmul", a: vector, b: vector }, naive);
  // A vector of one element may have any stride, so there is no end of different sizes.
  const sizesAt = (step: number) => ({ shape: [1], strides: [1 + (step % (1 << 20))] });
  const operandsAt = (step: number) => {
    const view = { buffer: input, ...sizesAt(step) };
    return { a: view, b: view, out };
  };
  const bound = op.bindResizable(operandsAt(0));
  return {
    "100,000 encodes": await runs(100_000, () => bound),
    "100,000 binds, all different": await runs(100_000, (step) => op.bind(operandsAt(step))),
    "100,000 resizes, all different": await runs(100_000, (step) => {
      bound.resize({ a: sizesAt(step), b: sizesAt(step) });
      return bound;
    }),
    "500 problems, each with its own shader": await runs(500, async (step) => {
      const a = { shape: [2], strides: [1 + (step % 100)] };
      const b = { shape: [2], strides: [1 + Math.floor(step / 100)] };
      const problem: Problem = { op: "matmul", a, b };
      return (await context.compile(problem, naive)).bind({ a: input, b: input, out });
    }),
  };
}
