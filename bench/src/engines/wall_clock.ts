// Times a library that gives no access to its passes, and so to no timestamps.
//
// A timestamp sees only the GPU's work. To come as close to that as the wall clock can, a sample
// is a long batch with one wait at its end, and the time of a wait on an idle GPU is taken off it.

export interface Workload {
  /** Starts at least `count` products without waiting for the GPU, and says how many. */
  start(count: number): Promise<number>;
  /** Waits for all that was started. */
  finish(): Promise<void>;
}

const MIN_SAMPLES = 3;

const now = () => performance.now() / 1000;

export function median(values: readonly number[]): number {
  return values.toSorted((left, right) => left - right)[values.length >> 1] as number;
}

export class WallClock {
  #count = 1;

  private constructor(
    readonly workload: Workload,
    readonly sampleSeconds: number,
    readonly idleSeconds: number,
  ) {}

  static async of(workload: Workload, sampleSeconds: number): Promise<WallClock> {
    const waits: number[] = [];
    while (waits.length < MIN_SAMPLES) {
      const start = now();
      await workload.finish();
      waits.push(now() - start);
    }
    return new WallClock(workload, sampleSeconds, Math.min(...waits));
  }

  /** Lengthens the batch until it fills a sample, and returns the last time for one product. */
  async warmUp(): Promise<number> {
    for (;;) {
      const { seconds, count } = await this.#batch();
      const wanted = Math.ceil(this.sampleSeconds / seconds);
      this.#count = Math.min(wanted, 16 * count);
      if (2 * count >= wanted) return seconds;
    }
  }

  async median(totalSeconds: number): Promise<number> {
    const samples: number[] = [];
    for (const end = now() + totalSeconds; samples.length < MIN_SAMPLES || now() < end; ) {
      samples.push((await this.#batch()).seconds);
    }
    return median(samples);
  }

  async #batch() {
    const start = now();
    const count = await this.workload.start(this.#count);
    await this.workload.finish();
    const elapsed = now() - start;
    // A first, short batch can be over as soon as an idle wait.
    return { seconds: Math.max(elapsed - this.idleSeconds, elapsed / 2) / count, count };
  }
}
