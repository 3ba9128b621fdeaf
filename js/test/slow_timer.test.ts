// Timing where every wait ends on the tick of a 100 ms timer, as in Firefox. Lavapipe runs the
// work, but the page's clock is simulated: a dispatch takes 50 µs of it.
import { afterEach, expect, test, vi } from "vitest";
import type { Matmul } from "wgemm";
import { lavapipe, openContext } from "./node/dawn.ts";

const gpu = lavapipe();
const problem: Matmul = { op: "matmul", a: { shape: [4, 4] }, b: { shape: [4, 4] } };
const DISPATCH_MS = 0.05;

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

/** With `pollsOnSubmit`, a wait during which something is submitted ends when the work does. */
function simulateTimer(device: GPUDevice, pollsOnSubmit: boolean): void {
  let now = 0;
  let dispatches = 0;
  vi.spyOn(performance, "now").mockImplementation(() => now);

  const pass = Object.getPrototypeOf(device.createCommandEncoder().beginComputePass());
  const { dispatchWorkgroups } = pass as GPUComputePassEncoder;
  vi.spyOn(pass, "dispatchWorkgroups").mockImplementation(function (this: unknown, count) {
    // One is enough to give the right result.
    if (dispatches++ === 0) dispatchWorkgroups.call(this, count as number);
  });

  const queue: GPUQueue = Object.getPrototypeOf(device.queue);
  const { onSubmittedWorkDone } = queue;
  const submit = vi.spyOn(queue, "submit");
  vi.spyOn(queue, "onSubmittedWorkDone").mockImplementation(async () => {
    const before = submit.mock.calls.length;
    await onSubmittedWorkDone.call(device.queue);
    now += 0.2 + dispatches * DISPATCH_MS;
    dispatches = 0;
    if (!pollsOnSubmit || submit.mock.calls.length === before) now = Math.ceil(now / 100) * 100;
  });
}

async function measuredOverTrue(pollsOnSubmit: boolean): Promise<number> {
  const context = await openContext(gpu, "default");
  simulateTimer(context.device, pollsOnSubmit);
  const { seconds } = await context.measure(problem, { kernel: "naive", seconds: 0 });
  return (1000 * seconds) / DISPATCH_MS;
}

test("in Firefox, empty submits end each wait when its work ends", async () => {
  vi.stubGlobal("navigator", { userAgent: "Gecko/20100101 Firefox/153.0" });
  expect(await measuredOverTrue(true)).toBeCloseTo(1, 1);
  expect(performance.now()).toBeLessThan(300);
});

test("where nothing hastens the timer, samples span several of its ticks", async () => {
  const ratio = await measuredOverTrue(false);
  expect(ratio).toBeGreaterThan(0.7);
  expect(ratio).toBeLessThan(1.3);
});
