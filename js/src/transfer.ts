// Buffers and submits, for the calls that do more than record into the caller's pass.

import { readNames } from "./adapter_names.js";
import { WgemmError } from "./error.js";
import { type Gpu, MAP_MODE_READ, Usage } from "./gpu.js";
import type { Encodable } from "./stage.js";
import { type AnyData, bytesOf } from "./tensor.js";

/**
 * lavapipe reports success when the system refuses it memory, and crashes at the first use. So twice
 * the amount, for the buffer and its staging, is asked for here first, where a refusal can be seen.
 */
function requireHostMemory(device: GPUDevice, bytes: number, name: string): void {
  if (bytes < 1 << 20 || readNames(device.adapterInfo ?? {}).architecture !== "software") return;
  // Only `transfer` gives the memory back at once. Node 20 lacks it.
  if (!("transfer" in ArrayBuffer.prototype)) return;
  try {
    new ArrayBuffer(2 * bytes).transfer(0);
  } catch (cause) {
    throw new WgemmError("out-of-memory", `no memory for the ${bytes} bytes of ${name}`, { cause });
  }
}

/** Buffers which are destroyed together. */
export class Buffers {
  readonly #device: GPUDevice;
  readonly #all: { destroy(): void }[] = [];

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  keep<T extends { destroy(): void }>(resource: T): T {
    this.#all.push(resource);
    return resource;
  }

  create(name: string, bytes: number, usage: number, mappedAtCreation = false): GPUBuffer {
    const size = Math.max(4, Math.ceil(bytes / 4) * 4);
    const label = `wgemm ${name}`;
    requireHostMemory(this.#device, size, name);
    return this.keep(this.#device.createBuffer({ label, size, usage, mappedAtCreation }));
  }

  /** Not by `writeBuffer`, which wants whole words, and in Node crashes on shared memory. */
  upload(name: string, data: AnyData): GPUBuffer {
    try {
      const buffer = this.create(name, data.byteLength, Usage.STORAGE, true);
      new Uint8Array(buffer.getMappedRange()).set(bytesOf(data));
      buffer.unmap();
      return buffer;
    } catch (cause) {
      if (cause instanceof WgemmError) throw cause;
      const message = `no memory for the ${data.byteLength} bytes of ${name}: ${cause}`;
      throw new WgemmError("out-of-memory", message, { cause });
    }
  }

  destroy(): void {
    for (const resource of this.#all) resource.destroy();
  }
}

export function submit(device: GPUDevice, record: (encoder: GPUCommandEncoder) => void): void {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

export async function readBack(gpu: Gpu, buffer: GPUBuffer, bytes: number): Promise<ArrayBuffer> {
  try {
    await gpu.wait(gpu.capture(() => buffer.mapAsync(MAP_MODE_READ)).value);
    return buffer.getMappedRange().slice(0, bytes);
  } catch (cause) {
    await gpu.throwIfLostSoon();
    const code = cause instanceof RangeError ? "out-of-memory" : "internal";
    throw new WgemmError(code, `the result could not be read back: ${cause}`, { cause });
  }
}

export function submitPass<T>(device: GPUDevice, record: (pass: GPUComputePassEncoder) => T): T {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  const result = record(pass);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return result;
}

/** Runs the operation, and copies `out` into a buffer for `readBack`. */
export function runAndStage(device: GPUDevice, bound: Encodable, out: GPUBuffer, buffers: Buffers) {
  // A submit for each dispatch, so that none meets the GPU's watchdog.
  for (let dispatch = 0; dispatch < bound.dispatchCount; dispatch++) {
    submitPass(device, (pass) => bound.encode(pass, dispatch));
  }
  const staging = buffers.create("read-back", out.size, Usage.MAP_READ | Usage.COPY_DST);
  submit(device, (encoder) => encoder.copyBufferToBuffer(out, 0, staging, 0, out.size));
  return staging;
}
