// Times one pass by the wall clock, and by timestamp queries if the device has them.
import { type Gpu, Usage } from "./gpu.js";
import { Buffers, readBack } from "./transfer.js";

export type Recorder = (pass: GPUComputePassEncoder) => void;

/** As in src/tune/calibrate.h. */
export interface PassTime {
  wallSeconds: number;
  gpuSeconds: number;
}

export function secondsSince(start: number): number {
  return (performance.now() - start) / 1000;
}

export class Stopwatch {
  readonly #gpu: Gpu;
  readonly #buffers: Buffers;
  readonly #queries?: { set: GPUQuerySet; resolved: GPUBuffer; staging: GPUBuffer };

  private constructor(gpu: Gpu) {
    const { device } = gpu;
    this.#gpu = gpu;
    const buffers = new Buffers(device);
    this.#buffers = buffers;
    if (!device.features.has("timestamp-query")) return;
    this.#queries = {
      set: buffers.keep(device.createQuerySet({ type: "timestamp", count: 2 })),
      resolved: buffers.create("timestamps", 16, Usage.QUERY_RESOLVE | Usage.COPY_SRC),
      staging: buffers.create("read-back", 16, Usage.MAP_READ | Usage.COPY_DST),
    };
  }

  /** The stopwatch lasts until `body` settles. */
  static async with<T>(gpu: Gpu, body: (watch: Stopwatch) => Promise<T>): Promise<T> {
    const watch = await gpu.checked(() => new Stopwatch(gpu));
    try {
      return await body(watch);
    } finally {
      watch.#buffers.destroy();
    }
  }

  get hasTimestamps(): boolean {
    return this.#queries !== undefined;
  }

  /** Submits and waits. */
  async time(record: Recorder): Promise<PassTime> {
    const gpu = this.#gpu;
    const { queue } = gpu.device;
    // Encoding is the CPU's work, so it is over before the clock starts.
    const commands = await gpu.checked(() => this.#encode(record));
    const start = performance.now();
    await gpu.checked(() => queue.submit([commands]));
    if (!this.#queries) {
      await gpu.wait(queue.onSubmittedWorkDone());
      const wallSeconds = secondsSince(start);
      gpu.throwIfLost();
      return { wallSeconds, gpuSeconds: 0 };
    }
    const { staging } = this.#queries;
    const [begin = 0n, end = 0n] = new BigUint64Array(await readBack(gpu, staging, 16));
    staging.unmap();
    return {
      wallSeconds: secondsSince(start),
      gpuSeconds: Math.max(Number(end - begin), 0) * 1e-9,
    };
  }

  #encode(record: Recorder): GPUCommandBuffer {
    const encoder = this.#gpu.device.createCommandEncoder();
    const queries = this.#queries;
    const indices = { beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
    const pass = encoder.beginComputePass(
      queries ? { timestampWrites: { querySet: queries.set, ...indices } } : {},
    );
    record(pass);
    pass.end();
    if (queries) {
      encoder.resolveQuerySet(queries.set, 0, 2, queries.resolved, 0);
      encoder.copyBufferToBuffer(queries.resolved, 0, queries.staging, 0, 16);
    }
    return encoder.finish();
  }
}
