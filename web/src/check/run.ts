// A check: the corpus's smoke cases, a calibration and a few timings.
import type { AnyProblem, Context } from "wgemm";
import { type CorpusJob, type DeviceKind, listJobs } from "#corpus";
import { type Gpu, openGpu } from "../adapter/use_gpu.ts";
import { hasCode, messageOf } from "../ui/errors.ts";
import type { Report } from "../ui/use_job.tsx";
import { readEnvironment } from "./environment.ts";
import type { CheckReport, Status, Step, Tally } from "./report.ts";
import { problemsToTime } from "./timings.ts";
import { Stop, watch } from "./watch.ts";

export interface Watchers {
  signal: AbortSignal;
  progress: Report;
  /** It gets a copy before each step, and at the end. */
  show(report: CheckReport): void;
}

function stepOf({ name, kernel, device, testCase }: CorpusJob): Step {
  // A dot stands for whatever a regular expression or a shell would read otherwise.
  const command = `node run.mjs --filter '^${name.replace(/[^\w :,=-]/g, ".")}$'`;
  return { name, kernel, device, command, case: testCase };
}

class Check {
  readonly #report: CheckReport;
  readonly #contexts: Record<DeviceKind, Context>;
  readonly #watchers: Watchers;
  readonly #watched: ReturnType<typeof watch>;
  readonly #start = performance.now();
  #stepsDone = 0;
  #stepCount = 0;

  constructor(report: CheckReport, contexts: Record<DeviceKind, Context>, watchers: Watchers) {
    this.#report = report;
    this.#contexts = contexts;
    this.#watchers = watchers;
    this.#watched = watch([contexts.adapter.device, contexts.default.device], watchers.signal);
  }

  async run(jobs: CorpusJob[]): Promise<void> {
    const report = this.#report;
    this.#stepCount = jobs.length + 1 + problemsToTime(report.adapter.isSoftware).length;
    for (const job of jobs) this.#tallyOf(job).planned++;
    try {
      for (const job of jobs) await this.#runCase(job);
      await this.#calibrate();
      for (const [name, problem] of problemsToTime(report.adapter.isSoftware, report.calibration)) {
        await this.#time(name, problem);
      }
      Object.assign(report, { status: "finished", running: undefined });
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      Object.assign(report, { status: error.status, loss: error.loss });
    }
    this.#show();
  }

  #tallyOf({ op, family }: CorpusJob): Tally {
    const { families } = this.#report;
    let tally = families.find((other) => other.op === op && other.family === family);
    if (!tally) {
      tally = { op, family, planned: 0, passed: 0, failed: 0, skipped: 0 };
      families.push(tally);
    }
    return tally;
  }

  #show(): void {
    this.#report.seconds = Math.round(performance.now() - this.#start) / 1000;
    this.#watchers.show(structuredClone(this.#report));
  }

  /** Gives undefined, and records a failure, if the work rejects for any cause but a `Stop`. */
  async #attempt<T>(step: Step, work: () => Promise<T>): Promise<T | undefined> {
    const count = this.#stepCount;
    this.#report.running = step;
    this.#watchers.progress(this.#stepsDone / count, `Step ${++this.#stepsDone} of ${count}`);
    this.#show();
    try {
      return await this.#watched(work);
    } catch (error) {
      if (error instanceof Stop) throw error;
      this.#report.failures.push({ ...step, error: messageOf(error) });
      return undefined;
    }
  }

  async #runCase(job: CorpusJob): Promise<void> {
    const step = stepOf(job);
    const nameKernel = (kernel: string) => {
      // Work that was abandoned may still come by here.
      if (kernel === step.kernel || this.#report.status !== "running") return;
      step.kernel = kernel;
      this.#show();
    };
    const outcome = await this.#attempt(step, async () => {
      try {
        await job.run(this.#contexts[job.device], nameKernel);
        return { count: "passed" } as const;
      } catch (error) {
        if (!job.isOptional || !hasCode(error, "not-applicable")) throw error;
        return { count: "skipped", reason: messageOf(error) } as const;
      }
    });
    this.#tallyOf(job)[outcome?.count ?? "failed"]++;
    if (outcome?.reason) this.#report.skipped.push({ name: job.name, reason: outcome.reason });
  }

  async #calibrate(): Promise<void> {
    const context = this.#contexts.adapter;
    this.#report.calibration = await this.#attempt({ name: "calibration" }, () =>
      context.calibrate(),
    );
  }

  async #time(name: string, problem: AnyProblem): Promise<void> {
    const step: Step = { name, device: "adapter", problem };
    const budget = this.#report.adapter.isSoftware ? 0.02 : 0.4;
    const measured = await this.#attempt(step, () =>
      this.#contexts.adapter.measure(problem, { seconds: budget }),
    );
    if (!measured) return;
    const { kernel, verification, seconds, flops, bytes, timestamps } = measured;
    if (verification.passed) {
      const [gigaflopsPerSecond, gigabytesPerSecond] = [
        flops / seconds / 1e9,
        bytes / seconds / 1e9,
      ];
      this.#report.timings.push({
        name,
        kernel,
        seconds,
        gigaflopsPerSecond,
        gigabytesPerSecond,
        timestamps,
      });
    } else {
      const { failures, checked, worstIndex, worstValue, worstReference } = verification;
      const worst = `output ${worstIndex} is ${worstValue}, not ${worstReference}`;
      const error = `${failures} of ${checked} outputs are past the error bound; ${worst}`;
      this.#report.failures.push({ ...step, kernel, error });
    }
  }
}

/**
 * Each check has devices of its own. So it can run after a loss, no tuning table changes what it
 * finds, and a cancel can drop them without waiting for their work.
 */
export async function runCheck(watchers: Watchers): Promise<Status> {
  const opened: Gpu[] = [];
  const open = async (defaultLimits: boolean) => {
    const gpu = await openGpu({ defaultLimits });
    opened.push(gpu);
    return gpu;
  };
  try {
    const gpu = await open(false);
    const contexts = { adapter: gpu.context, default: (await open(true)).context };
    const report: CheckReport = {
      ...{ status: "running", loss: undefined, running: undefined },
      ...{ started: new Date().toISOString(), seconds: 0 },
      ...{ failures: [], skipped: [], families: [], calibration: undefined, timings: [] },
      ...(await readEnvironment(gpu)),
    };
    if (watchers.signal.aborted) return "cancelled";
    const jobs = listJobs({ adapter: contexts.adapter.caps, default: contexts.default.caps });
    await new Check(report, contexts, watchers).run(jobs);
    return report.status;
  } finally {
    for (const { context } of opened) context.device.destroy();
  }
}
