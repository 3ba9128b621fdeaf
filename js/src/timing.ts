// Times work on the GPU, as src/runtime/timing.cpp does.
import type { Gpu } from "./gpu.js";
import { type Recorder, Stopwatch, secondsSince } from "./stopwatch.js";

/** How many runs take about `seconds`. */
export function runsToFill(seconds: number, secondsPerRun: number, most: number): number {
  return Math.min(Math.ceil(seconds / secondsPerRun), most);
}

/** Times runs: with timestamp queries, until they prove useless, and else by the wall clock. */
class RunTimer {
  readonly #watch: Stopwatch;
  /** A browser rounds its timestamps, and so gives 0 for short work. More zeros mean no clock. */
  #zerosLeft: number;
  /** What the wall clock shows for an empty pass. */
  #overhead: number | undefined;

  constructor(watch: Stopwatch) {
    this.#watch = watch;
    this.#zerosLeft = watch.hasTimestamps ? 3 : 0;
  }

  get timestamps(): boolean {
    return this.#zerosLeft > 0;
  }

  async sample(record: Recorder, runs: number) {
    const { wallSeconds, gpuSeconds } = await this.#watch.time((pass) => {
      for (let run = 0; run < runs; run++) record(pass);
    });
    if (gpuSeconds <= 0 && runs > 1) this.#zerosLeft--;
    if (this.timestamps && gpuSeconds > 0) {
      const secondsPerRun = gpuSeconds / runs;
      return { secondsPerRun, runsWanted: runsToFill(2e-3, secondsPerRun, 512) };
    }
    // This clock is rounded too.
    const wall = Math.max(wallSeconds, 1e-4);
    if (this.timestamps) {
      return { secondsPerRun: wall / runs, runsWanted: runsToFill(20e-3, wall / runs, 512) };
    }
    const fixed = await this.#measureOverhead();
    // A whole submit counts against the GPU's watchdog, so a slow wait is outweighed only so far.
    const length = Math.min(Math.max(20 * fixed, 20e-3), 0.4);
    return {
      secondsPerRun: Math.max(wall - fixed, wall / 10) / runs,
      runsWanted: runsToFill(length, wall / runs, 16384),
    };
  }

  async #measureOverhead(): Promise<number> {
    const empty = async () => (await this.#watch.time(() => {})).wallSeconds;
    this.#overhead ??= Math.min(await empty(), await empty(), await empty());
    return this.#overhead;
  }
}

/**
 * Warms up for half of `seconds`, as a GPU's clocks take a while to rise, and then takes samples:
 * three at least. `record` is called for each run, so it may rotate through several operations.
 */
export function time(gpu: Gpu, record: Recorder, seconds: number) {
  return Stopwatch.with(gpu, async (watch) => {
    const timer = new RunTimer(watch);
    // The first run pays for uploads, and with some drivers for compiling, so it says nothing.
    await timer.sample(record, 1);

    let runs = 1;
    let settled = false;
    const warmUpStart = performance.now();
    while (!settled || secondsSince(warmUpStart) < seconds / 2) {
      const { runsWanted } = await timer.sample(record, runs);
      settled ||= runsWanted <= 2 * runs;
      runs = runsWanted;
    }

    const samples: number[] = [];
    const start = performance.now();
    while (samples.length < 3 || secondsSince(start) < seconds) {
      samples.push((await timer.sample(record, runs)).secondsPerRun);
    }
    samples.sort((x, y) => x - y);
    return { seconds: samples[samples.length >> 1] as number, timestamps: timer.timestamps };
  });
}
