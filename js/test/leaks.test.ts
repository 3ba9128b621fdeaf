import { expect, test, vi } from "vitest";
import { createContext, type Problem, quantize, upTo, verify } from "wgemm";
import { allocate } from "./corpus/gpu.ts";
import { lavapipe, openContext } from "./node/dawn.ts";
import { integers, watchCore } from "./node/suite.ts";
import { isQuickTier } from "./node/tier.ts";

const OPERATIONS = isQuickTier ? 1000 : 10_000;
const core = watchCore();
const context = await openContext(lavapipe());
const { device } = context;
const [a, b, out] = [0, 1, 2].map(() => allocate(device, 4096));
const naive = { kernel: "naive" };

// Counted by hand, as a spy would keep every buffer alive.
const buffers = { undestroyed: 0, uncollected: 0 };
const collected = new FinalizationRegistry(() => buffers.uncollected--);
const createBuffer = device.createBuffer.bind(device);
device.createBuffer = (descriptor) => {
  const buffer = createBuffer(descriptor);
  const destroy = buffer.destroy.bind(buffer);
  buffer.destroy = () => {
    buffers.undestroyed--;
    return destroy();
  };
  buffers.undestroyed++;
  buffers.uncollected++;
  collected.register(buffer, undefined);
  return buffer;
};

async function collectUntil(check: () => void): Promise<void> {
  const attempt = () => {
    globalThis.gc?.();
    check();
  };
  await vi.waitFor(attempt, { timeout: 30_000 });
}

test("operations that are dropped leave nothing in WebAssembly or on the GPU", async () => {
  const problem: Problem = { op: "matmul", a: { shape: [upTo(8), 8] }, b: { shape: [8, 8] } };
  const churn = async (count: number) => {
    for (let i = 0; i < count; i++) {
      // Each alpha is another problem with the same shader.
      const op = await context.compile({ ...problem, epilogue: { alpha: 2 + i } }, naive);
      op.bind({ a: { buffer: a, shape: [1 + (i % 8), 8] }, b, out });
      expect(() => op.bind({ a, b })).toThrow();
    }
  };
  // Enough to fill the context's list of recent problems, which this baseline therefore holds.
  await churn(64);
  const [heapBytes, pipelines] = [core.heapBytes(), context.pipelineCount];

  await churn(OPERATIONS);
  device.queue.submit([]);
  await collectUntil(() => {
    expect(core.heapBytes() - heapBytes).toBeLessThan(OPERATIONS);
    // That is the pool's page of parameters.
    expect(buffers.uncollected).toBe(1);
  });
  expect(context.pipelineCount).toBe(pipelines);
});

test("one call frees all that it allocated, and a context's destroy its pools", async () => {
  const problem: Problem = { op: "matmul", a: { shape: [1, 256] }, b: { shape: [256, 4] } };
  const own = await createContext(device);
  const op = await own.compile(problem, { kernel: "gemv:split=2" });
  buffers.undestroyed = 0;
  await own.matmul(integers(3, 8), integers(8, 8), naive);
  expect(buffers.undestroyed).toBe(0);
  op.bind({ a, b, out });
  expect(buffers.undestroyed).toBe(2);
  own.destroy();
  expect(buffers.undestroyed).toBe(0);
});

test("a context forgets the pipelines that it used longest ago", async () => {
  const pipelines = { uncollected: 0 };
  const registry = new FinalizationRegistry(() => pipelines.uncollected--);
  // So many real ones would take minutes.
  const { device: own } = await openContext(lavapipe());
  own.createComputePipelineAsync = async () => {
    const pipeline = {} as GPUComputePipeline;
    pipelines.uncollected++;
    registry.register(pipeline, undefined);
    return pipeline;
  };
  const many = await createContext(own);
  for (let n = 1; n <= 400; n++) {
    await many.compile({ op: "matmul", a: { shape: [1, 1] }, b: { shape: [1, n] } }, naive);
  }
  await collectUntil(() => expect(pipelines.uncollected).toBe(256));
  expect(many.pipelineCount).toBe(400);
});

test("host data does not stay in WebAssembly, whose memory could never shrink", async () => {
  const [x, weights] = [integers(16, 16), integers(2048, 2048)];
  const check = () => verify({ op: "matmul" }, { a: x, b: x, out: x });
  await check();
  const [heapBytes, memoryBytes] = [core.heapBytes(), core.memoryBytes()];
  for (let i = 0; i < 100; i++) await check();
  expect((await quantize(weights)).b.shape).toEqual([2048, 64, 16]);
  expect(core.heapBytes()).toBeLessThanOrEqual(heapBytes);
  expect(core.memoryBytes()).toBe(memoryBytes);
});
