// Compiling takes far longer than timing, so many processes compile side by side. Each submit has
// the GPU to itself, as timestamps would otherwise count the other processes' work.
import { mkdirSync, rmdirSync } from "node:fs";
import { recommendedRequest } from "wgemm";
import { createGpu } from "../engines/dawn.ts";
import type { Features } from "./told.ts";

/** Blocks, as `submit` cannot wait. */
function takeLock(folder: string): void {
  const pause = new Int32Array(new SharedArrayBuffer(4));
  for (;;) {
    try {
      mkdirSync(folder);
      return;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      Atomics.wait(pause, 0, 0, 0.5);
    }
  }
}

function overriding<T extends object>(target: T, members: Partial<T>): T {
  const get = (_: T, name: string | symbol) => {
    const value = Reflect.get(name in members ? members : target, name);
    return typeof value === "function" ? value.bind(target) : value;
  };
  return new Proxy(target, { get });
}

/** Of this process, on any device. */
let submitsInFlight = 0;
let lastSubmit: Promise<unknown> = Promise.resolve();

function takingTurns(device: GPUDevice, lock: string): GPUDevice {
  const { queue } = device;
  const submit: GPUQueue["submit"] = (commands) => {
    if (submitsInFlight++ === 0) takeLock(lock);
    queue.submit(commands);
    lastSubmit = queue.onSubmittedWorkDone().finally(() => {
      if (--submitsInFlight === 0) rmdirSync(lock);
    });
  };
  return overriding(device, {
    queue: overriding(queue, { submit }),
    // Dawn for Node spins while it waits for a pipeline, and the tuner keeps the GPU busy meanwhile.
    createComputePipelineAsync: async (descriptor) => {
      await lastSubmit;
      return device.createComputePipeline(descriptor);
    },
  });
}

export async function openShared(features: Features, lock: string) {
  const gpu = createGpu({ plain: features === "plain" });
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("WebGPU found no adapter");
  const request = recommendedRequest(adapter);
  if (features === "plain") {
    request.requiredFeatures = request.requiredFeatures.filter((name) => name !== "shader-f16");
  }
  return { adapter, device: takingTurns(await adapter.requestDevice(request), lock) };
}
