// The plugin's memory over a long run.
import { expect, onTestFinished, test, vi } from "vitest";
import { useWgemm } from "wgemm/tfjs";
import { watchCore } from "./node/suite.ts";
import { deviceOf, loadTfjs } from "./node/tfjs.ts";

const [MOST_PROBLEMS, MOST_BOUND] = [512, 4096];
const core = watchCore();
const { tf } = await loadTfjs();
const device = deviceOf(tf);

// Counted by hand, as a spy would keep everything alive.
const live = { createBuffer: 0, createBindGroup: 0 };
const collected = new FinalizationRegistry<keyof typeof live>((name) => live[name]--);
let undestroyed = 0;
for (const name of ["createBuffer", "createBindGroup"] as const) {
  const create = device[name].bind(device) as (descriptor: object) => GPUBuffer;
  device[name] = ((descriptor: GPUObjectDescriptorBase) => {
    const made = create(descriptor);
    live[name]++;
    collected.register(made, name);
    if (descriptor.label?.startsWith("wgemm")) {
      undestroyed++;
      made.destroy = function (this: GPUBuffer) {
        undestroyed--;
        return GPUBuffer.prototype.destroy.call(this);
      };
    }
    return made;
  }) as never;
}

async function collectUntil(check: () => void): Promise<void> {
  const attempt = () => {
    globalThis.gc?.();
    check();
  };
  await vi.waitFor(attempt, { timeout: 30_000 });
}

async function install(sync: boolean, kernel = "naive") {
  const plugin = await useWgemm(tf, { sync, kernel });
  onTestFinished(plugin.restore);
  return plugin;
}

const one = tf.ones([1, 1]);

/** The plugin takes each `index` for another problem, though all have one shader. */
function runProblem(index: number): void {
  const attributes = { activation: "linear", leakyreluAlpha: index };
  tf.dispose(tf.engine().runKernel("_FusedMatMul", { a: one, b: one }, attributes));
}

test("ever new problems leave a bounded number compiled and bound", async () => {
  const plugin = await install(true);
  let index = 0;
  const churn = async (count: number) => {
    for (const end = index + count; index < end; index++) runProblem(index);
    await plugin.ready();
    // An operation that has become ready is bound anew.
    for (let again = index - count; again < index; again++) runProblem(again);
  };
  for (let round = 0; round < 3; round++) await churn(MOST_PROBLEMS);
  await collectUntil(() => expect(live.createBindGroup).toBe(MOST_PROBLEMS));
  // The page of parameters.
  expect(undestroyed).toBe(1);
  expect(plugin.stats).toEqual({ wgemm: 6 * MOST_PROBLEMS, stock: 0, reasons: {} });
});

test("ever new shapes leave a bounded number waiting to be planned", async () => {
  const plugin = await install(false, "depthwise");
  const churn = async (first: number) => {
    for (let k = first; k < first + 2 * MOST_PROBLEMS; k++) {
      // The stock kernel refuses these at once, so they cost no GPU work.
      expect(() => tf.tidy(() => tf.matMul(tf.zeros([1, k]), one))).toThrow(/must match/);
    }
    const calls = core.calls;
    await plugin.ready();
    return core.calls - calls;
  };
  const callsForAll = await churn(2);
  const before = core.calls;
  expect(() => tf.matMul(tf.zeros([2, 2]), one)).toThrow();
  await plugin.ready();
  expect(callsForAll).toBe(MOST_PROBLEMS * (core.calls - before));
});

test("ever new buffers leave a bounded number of bind groups", async () => {
  await install(true);
  const operands = Array.from({ length: 80 }, (_, i) => tf.tensor2d([[i]]));
  for (const a of operands) for (const b of operands) tf.matMul(a, b).dispose();
  expect(await tf.matMul(operands[7], operands[6]).array()).toEqual([[42]]);
  await collectUntil(() => expect(live.createBindGroup).toBeLessThanOrEqual(MOST_BOUND));
});

test("it does not keep the user's buffers alive", async () => {
  await install(true);
  const run = () => {
    const buffer = device.createBuffer({ size: 4, usage: 128 | 4 });
    tf.tidy(() => void tf.matMul(tf.tensor({ buffer, zeroCopy: true }, [1, 1]), one));
    return new WeakRef(buffer);
  };
  const buffers = Array.from({ length: 20 }, run);
  await tf.matMul(one, one).data();
  await collectUntil(() => expect(buffers.filter((buffer) => buffer.deref())).toEqual([]));
});

test("a scratch that grows replaces the old one, and restore frees everything", async () => {
  const plugin = await install(true, "tiled:split=2");
  const results = [4, 64].map((rows) => tf.matMul(tf.ones([rows, 128]), tf.ones([128, 8])));
  expect(undestroyed).toBe(2);
  plugin.restore();
  expect(undestroyed).toBe(0);
  for (const result of results) expect(new Set(await result.data())).toEqual(new Set([128]));
  await collectUntil(() => expect(live.createBindGroup).toBe(0));
});

test("removing the backend frees everything", async () => {
  await install(true);
  runProblem(0);
  expect(undestroyed).toBe(1);
  tf.removeBackend("webgpu");
  expect(undestroyed).toBe(0);
});
