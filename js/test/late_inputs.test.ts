// An async call reads its arguments at once, so the caller may reuse them without waiting.
import { expect, test } from "vitest";
import { createPlanner, mergeTuning, quantize, type TuningEntry, upTo, verify } from "wgemm";
import { lavapipe, openContext } from "./node/dawn.ts";

const context = await openContext(lavapipe());
const naive = { kernel: "naive" };
const tensor = (values: number[], ...shape: number[]) => ({
  data: new Float32Array(values),
  shape,
});
const valuesOf = async (calls: Promise<{ data: Float32Array }>[]) =>
  (await Promise.all(calls)).map(({ data }) => [...data]);

test("calls that share one array each see their own values", async () => {
  const [a, bias, b] = [tensor([0], 1, 1), tensor([0], 1), tensor([10], 1, 1)];
  const calls = [1, 2, 3].map((value) => {
    a.data[0] = bias.data[0] = value;
    return context.matmul(a, b, { bias, ...naive });
  });
  expect(await valuesOf(calls)).toEqual([[11], [22], [33]]);
});

test("calls that share one tensor object each see their own data and shape", async () => {
  const [images, filter] = [tensor([], 0, 1, 1, 1), tensor([10], 1, 1, 1, 1)];
  const calls = [[1], [2, 3]].map((values) => {
    images.data = new Float32Array(values);
    images.shape[0] = values.length;
    return context.conv2d(images, filter, naive);
  });
  expect(await valuesOf(calls)).toEqual([[10], [20, 30]]);
});

test("verify and quantize take their tensors and settings at the call", async () => {
  const [x, out] = [tensor([7], 1, 1), tensor([49], 1, 1)];
  const [epilogue, options] = [{ alpha: 1 }, { blockSize: 16 }];
  const verified = verify({ op: "matmul", epilogue }, { a: x, b: x, out });
  const quantized = quantize(x, options);
  [x.data[0], x.shape[0], epilogue.alpha, options.blockSize] = [14, 0, 2, 32];
  expect(await verified).toMatchObject({ passed: true, checked: 1, worstReference: 49 });
  const { blockSize, scales } = (await quantized).quantization;
  expect([blockSize, ...scales.data]).toEqual([16, 1]);
});

test("the planner, the tuner and tables take theirs at the call", async () => {
  const [a, b] = [{ shape: [2, 4] }, { shape: [4, 4] }];
  const planner = createPlanner({ op: "matmul", a, b });
  const varying = { shape: [upTo(2), 4] };
  const tuned = context.tune({ op: "matmul", a: varying, b }, { seconds: 0, sizes: { a } });
  a.shape[0] = 1;
  expect((await planner).plan().run.outShape).toEqual([2, 4]);
  const { entry } = await tuned;
  expect(entry.sizes).toEqual([1, 2, 4, 4]);

  const entries: TuningEntry[] = [entry];
  const merged = mergeTuning({ version: 1, entries });
  entries.pop();
  expect((await merged).entries).toEqual([entry]);
});
