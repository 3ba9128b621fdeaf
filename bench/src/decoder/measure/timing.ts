// The wall clock, for every engine of the decoder's benchmark.

/** An idle GPU lowers its clock, and takes this long to raise it. */
export const WARM_SECONDS = 2;
const RUNS = 3;

export const now = () => performance.now() / 1000;

/** Of `RUNS` runs, each after an untimed `prepare`. */
export async function medianSeconds(run: () => Promise<unknown>, prepare?: () => Promise<unknown>) {
  const times: number[] = [];
  while (times.length < RUNS) {
    await prepare?.();
    const began = now();
    await run();
    times.push(now() - began);
  }
  return times.sort((a, b) => a - b)[RUNS >> 1] as number;
}
