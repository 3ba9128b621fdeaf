// Timing where every wait ends on the tick of a 100 ms timer, as in Firefox. Lavapipe runs the
// work, but the page's clock is simulated.
import { afterEach, expect, test, vi } from "vitest";
import { type Matmul, parseTuning } from "wgemm";
import { lavapipe, openContext } from "./node/dawn.ts";

const gpu = lavapipe();
const problem: Matmul = { op: "matmul", a: { shape: [4, 4] }, b: { shape: [4, 4] } };
const DISPATCH_MS = 0.05;

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

/**
 * With `pollsOnSubmit`, a wait during which something is submitted ends when the work does.
 * With `millisecondsOf`, that gives each dispatch's time, and none is run.
 */
function simulateTimer(
  device: GPUDevice,
  pollsOnSubmit: boolean,
  millisecondsOf?: (workgroups: number) => number,
): void {
  let now = 0;
  let busy = 0;
  vi.spyOn(performance, "now").mockImplementation(() => now);

  const pass = Object.getPrototypeOf(device.createCommandEncoder().beginComputePass());
  const { dispatchWorkgroups } = pass as GPUComputePassEncoder;
  vi.spyOn(pass, "dispatchWorkgroups").mockImplementation(function (this: unknown, count) {
    // One is enough to give the right result.
    if (busy === 0 && !millisecondsOf) dispatchWorkgroups.call(this, count as number);
    busy += millisecondsOf?.(count as number) ?? DISPATCH_MS;
  });

  const queue: GPUQueue = Object.getPrototypeOf(device.queue);
  const { onSubmittedWorkDone } = queue;
  const submit = vi.spyOn(queue, "submit");
  vi.spyOn(queue, "onSubmittedWorkDone").mockImplementation(async () => {
    const before = submit.mock.calls.length;
    await onSubmittedWorkDone.call(device.queue);
    now += 0.2 + busy;
    busy = 0;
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

test("calibration counts a simulated GPU's units, and goes into the table", async () => {
  vi.stubGlobal("navigator", { userAgent: "Gecko/20100101 Firefox/153.0" });
  const context = await openContext(gpu, "default");
  const write = vi.spyOn(Object.getPrototypeOf(context.device.queue), "writeBuffer");
  simulateTimer(context.device, true, (workgroups) => {
    const [, , [rounds]] = write.mock.lastCall as [GPUBuffer, number, Uint32Array];
    return DISPATCH_MS + Math.ceil(workgroups / 6) * rounds * 0.002;
  });
  const calibration = await context.calibrate();
  expect(calibration.computeUnits).toBe(6);
  expect(calibration.launchSeconds / (DISPATCH_MS / 1000)).toBeCloseTo(1, 0);
  expect(context.tuning).toEqual({ version: 1, entries: [], calibrations: [calibration] });
  expect(await parseTuning(JSON.stringify(context.tuning))).toEqual(context.tuning);
  expect(context.pipelineCount).toBe(0);
});
