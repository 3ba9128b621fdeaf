// Times work on the GPU, as src/runtime/timing.cpp does.
import { type Gpu, Usage } from "./gpu.js";
import { Buffers, readBack, submit, submitPass } from "./transfer.js";

type Recorder = (pass: GPUComputePassEncoder) => void;

const MAX_RUNS = 512;

/** Enough runs that the fixed cost of a pass, or of a submit and a wait, is about 1% of a sample. */
export function runsPerSample(secondsPerRun: number, timestamps: boolean): number {
  return Math.min(Math.ceil((timestamps ? 2e-3 : 20e-3) / secondsPerRun), MAX_RUNS);
}

export function secondsSince(start: number): number {
  return (performance.now() - start) / 1000;
}

class Stopwatch {
  readonly buffers: Buffers;
  readonly #gpu: Gpu;
  readonly #queries?: { set: GPUQuerySet; resolved: GPUBuffer; staging: GPUBuffer };
  /** A browser rounds its timestamps, and so gives 0 for short work. More zeros mean no clock. */
  #zerosLeft = 3;

  constructor(gpu: Gpu) {
    const { device } = gpu;
    this.#gpu = gpu;
    this.buffers = new Buffers(device);
    if (!device.features.has("timestamp-query")) return;
    this.#queries = {
      set: this.buffers.keep(device.createQuerySet({ type: "timestamp", count: 2 })),
      resolved: this.buffers.create("timestamps", 16, Usage.QUERY_RESOLVE | Usage.COPY_SRC),
      staging: this.buffers.create("read-back", 16, Usage.MAP_READ | Usage.COPY_DST),
    };
  }

  get timestamps(): boolean {
    return this.#queries !== undefined && this.#zerosLeft > 0;
  }

  async secondsPerRun(record: Recorder, runs: number): Promise<number> {
    const repeat: Recorder = (pass) => {
      for (let run = 0; run < runs; run++) record(pass);
    };
    const seconds = await this.#byTimestamps(repeat);
    if (seconds > 0) return seconds / runs;
    if (runs > 1) this.#zerosLeft--;
    return (await this.#byWallClock(repeat)) / runs;
  }

  async #byWallClock(record: Recorder): Promise<number> {
    const { device } = this.#gpu;
    const start = performance.now();
    await this.#gpu.checked(() => {
      submitPass(device, record);
      return device.queue.onSubmittedWorkDone();
    });
    // This clock is rounded too.
    return Math.max(secondsSince(start), 1e-6);
  }

  async #byTimestamps(record: Recorder): Promise<number> {
    if (!this.#queries || !this.timestamps) return 0;
    const { set, resolved, staging } = this.#queries;
    const timestampWrites = { querySet: set, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
    await this.#gpu.checked(() =>
      submit(this.#gpu.device, (encoder) => {
        const pass = encoder.beginComputePass({ timestampWrites });
        record(pass);
        pass.end();
        encoder.resolveQuerySet(set, 0, 2, resolved, 0);
        encoder.copyBufferToBuffer(resolved, 0, staging, 0, 16);
      }),
    );
    const [begin = 0n, end = 0n] = new BigUint64Array(await readBack(this.#gpu, staging, 16));
    staging.unmap();
    return Number(end - begin) * 1e-9;
  }
}

/**
 * Warms up for half of `seconds`, as a GPU's clocks take a while to rise, and then takes samples:
 * three at least. `record` is called for each run, so it may rotate through several operations.
 */
export async function time(gpu: Gpu, record: Recorder, seconds: number) {
  const watch = await gpu.checked(() => new Stopwatch(gpu));
  try {
    // The first run pays for uploads, and with some drivers for compiling, so it says nothing.
    await watch.secondsPerRun(record, 1);

    let runs = 1;
    let settled = false;
    const warmUpStart = performance.now();
    while (!settled || secondsSince(warmUpStart) < seconds / 2) {
      const wanted = runsPerSample(await watch.secondsPerRun(record, runs), watch.timestamps);
      settled ||= wanted <= 2 * runs;
      runs = wanted;
    }

    const samples: number[] = [];
    const start = performance.now();
    while (samples.length < 3 || secondsSince(start) < seconds) {
      samples.push(await watch.secondsPerRun(record, runs));
    }
    samples.sort((x, y) => x - y);
    return { seconds: samples[samples.length >> 1] as number, timestamps: watch.timestamps };
  } finally {
    watch.buffers.destroy();
  }
}
