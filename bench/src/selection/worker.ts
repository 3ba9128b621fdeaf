// One process of the pool. Usage: fork("worker.js", [LOCK])
import { type Context, createContext, createPlanner, type TuningTable, type Verdict } from "wgemm";
import { type Job, jobsOf } from "./jobs.ts";
import { layerAt } from "./layers.ts";
import { BUFFER_BYTES, PlanTimer, type Timed } from "./plan_timer.ts";
import { openShared } from "./shared_gpu.ts";
import { adapterWhenTold, type Features, type Told } from "./told.ts";

const lock = process.argv[2] ?? "";
const opened: Partial<Record<Features, ReturnType<typeof openShared>>> = {};
let recorder: { context: Context; timer: PlanTimer } | undefined;

async function contextWhen(features: Features, told: Told): Promise<Context> {
  opened[features] ??= openShared(features, lock);
  const { device, adapter } = await opened[features];
  return createContext(device, { adapter: adapterWhenTold(adapter, told) });
}

async function recording() {
  if (recorder) return recorder;
  const context = await contextWhen("all", "name");
  recorder = { context, timer: new PlanTimer(context.device) };
  return recorder;
}

/** Timed beside the planners' own, as a refitted model will want others. */
const USUAL_SLICES = [2, 3, 4, 6, 8, 16, 32];

const calls = {
  async describe() {
    const { context } = await recording();
    return { caps: context.caps, driver: context.device.adapterInfo.description };
  },

  async jobs(layer: number): Promise<Job[]> {
    return jobsOf(layer, (await recording()).context.caps);
  },

  /** For each timing: the size's index, the slices, and nanoseconds. */
  async time(job: Job): Promise<number[][]> {
    const { context, timer } = await recording();
    const { varying, sizes } = layerAt(job.layer);
    const wanted = Object.values(job.sizes).flatMap(({ slices }) => slices);
    const items: (Timed & { key: number[] })[] = [];
    for (const slices of new Set([...wanted, ...(job.split ? USUAL_SLICES : [])])) {
      const kernel = `${job.kernel},split=${slices}`;
      const planner = await createPlanner(varying, context.caps, { kernel });
      for (const [size, { slices: own, hopeless }] of Object.entries(job.sizes)) {
        const shapes = sizes[Number(size)];
        const [{ estimatedSeconds }] = planner.explain(shapes) as [Verdict];
        if (estimatedSeconds > hopeless * (own.includes(slices) ? 4 : 0.6)) continue;
        const plan = planner.plan(shapes);
        if (plan.run.scratchBytes > BUFFER_BYTES) continue;
        items.push({ plan, estimatedSeconds, key: [Number(size), slices] });
      }
    }
    if (items.length === 0) return [];
    const seconds = await timer.time(varying, items);
    return items.map(({ key }, index) => [...key, Math.round(1e9 * (seconds[index] ?? 0))]);
  },

  async calibrate(features: Features): Promise<TuningTable> {
    const context = await contextWhen(features, "nothing");
    await context.calibrate();
    return context.tuning;
  },

  async tune(layer: number, features: Features, seconds: number) {
    const context = await contextWhen(features, "name");
    const { entry, trials } = await context.tune(layerAt(layer).fixed, { seconds });
    return { kernel: entry.kernel, trials: trials.length };
  },

  async measure(layer: number, features: Features, told: Told, how: MeasureHow) {
    const context = await contextWhen(features, told);
    if (how.tuning) context.addTuning(how.tuning);
    const options = { kernel: how.kernel ?? "", shippedTuning: false, seconds: 0.03, samples: 256 };
    const { kernel, seconds, verification } = await context.measure(layerAt(layer).fixed, options);
    if (!verification.passed) throw new Error(`${kernel} is wrong`);
    return { kernel, seconds };
  },
};

interface MeasureHow {
  kernel?: string;
  tuning?: TuningTable;
}

export type Calls = typeof calls;

process.on("message", async ({ name, args }: { name: keyof Calls; args: unknown[] }) => {
  const pending: Promise<unknown> = Reflect.apply(calls[name], calls, args);
  process.send?.(
    await pending.then(
      (value) => ({ value }),
      (error: Error) => ({ error: error.message }),
    ),
  );
});
process.on("disconnect", () => process.exit());
