// Runs the core's search: compiles, verifies and times each kernel that it proposes.
import { Compiler } from "./compiler.js";
import { checkFields, fieldsOf } from "./error.js";
import { snapshot } from "./json.js";
import { isFault, measuredOrFault } from "./measure.js";
import { Op } from "./op.js";
import type { Sizes } from "./plan.js";
import type { AnyProblem, Operands } from "./problem.js";
import { markAsNew } from "./result_dates.js";
import { watchSignal } from "./signal.js";
import { secondsSince } from "./stopwatch.js";
import type { TuningEntry } from "./tuning.js";
import { Workbench, workloadOf } from "./workbench.js";

/** One kernel that the tuner tried. */
export interface Trial {
  kernel: string;
  /** 0 if there is an error. */
  seconds: number;
  /** Why it did not run, or how its result was wrong; or else empty. */
  error: string;
}

export interface TuneProgress {
  /** The fastest so far. Its kernel is empty until one has run. */
  leader: Trial;
  /** Of the budget. */
  fraction: number;
  /** True if this trial ran and failed verification, which no kernel should. */
  wrong?: boolean;
}

export interface TuneOptions {
  /** After this long no new kernel is begun. The present choice is always timed. Defaults to 10. */
  seconds?: number;
  /** Shapes and strides, where they vary. What is not given is as large as can be bound. */
  sizes?: Operands<Sizes>;
  /** The only family whose kernels may challenge the present choice. */
  family?: string;
  onTrial?: (trial: Trial, progress: TuneProgress) => void;
  /** Ends the search early. The promise still resolves, with the best so far. */
  signal?: AbortSignal;
}

const optionNames = fieldsOf<TuneOptions>({
  seconds: 0,
  sizes: 0,
  family: 0,
  onTrial: 0,
  signal: 0,
});

export interface Tuned {
  entry: TuningEntry;
  /** In order. A close race is run again, so a kernel may recur. */
  trials: Trial[];
  /** Of one run. */
  flops: number;
  cancelled: boolean;
}

export async function tune(
  compiler: Compiler,
  problem: AnyProblem,
  all: TuneOptions,
): Promise<Tuned> {
  checkFields("options", all, optionNames);
  const { onTrial, signal, ...rest } = all;
  const options = snapshot("options", rest);
  const isAborted = watchSignal(signal);
  const { gpu, core, caps } = compiler;
  const { exports } = core;

  const workload = workloadOf(compiler, problem, { sizes: options.sizes ?? {} });
  // This finds out which matrices and which syntax the device has.
  const { failures, ...first } = await compiler.compile({ problem: workload.problem, options: {} });
  const present = new Op(compiler.pools, first);
  core.sendJson([workload.problem, caps, options, failures, compiler.tuning]);
  core.check(exports.searchCreate());
  const search = core.numbers().number();
  const start = performance.now();
  const elapsed = () => (isAborted() ? Number.POSITIVE_INFINITY : secondsSince(start));
  const propose = () => {
    core.check(exports.searchPropose(search, elapsed()));
    return core.text();
  };

  const trials: Trial[] = [];
  const runTrials = async (bench: Workbench) => {
    const compiled = new Map<string, Promise<Op>>();
    for (let kernel = propose(); kernel; kernel = propose()) {
      // By a compiler of its own, so that neither its pipeline nor its failure stays with ours.
      const apart = new Compiler(gpu, core, caps, compiler);
      const compile = async () =>
        new Op(
          apart.pools,
          await apart.compile({ problem: workload.problem, options: { kernel } }),
        );
      const op = compiled.get(kernel) ?? bench.keepBusyUntil(compile());
      const seconds = exports.searchTrialSeconds(search);
      const result = await measuredOrFault(op.then((ready) => bench.measure(ready, seconds)));
      const trial = isFault(result)
        ? { kernel, seconds: 0, error: result.error }
        : { kernel, seconds: result.seconds, error: "" };
      trials.push(trial);
      const leader: Trial = core.exchange(trial, () => exports.searchReport(search));
      // A rematch needs the leader, and its challenger.
      for (const name of compiled.keys()) {
        if (name !== leader.kernel && kernel !== leader.kernel) compiled.delete(name);
      }
      compiled.set(kernel, op);
      const fraction = exports.searchFraction(search, elapsed());
      onTrial?.(trial, { leader, fraction, wrong: isFault(result) && result.wrong });
    }
  };
  try {
    await Workbench.with(compiler, workload, present, runTrials);
    const entry: TuningEntry = core.exchange(null, () => exports.searchResult(search));
    compiler.addTuning({ version: 1, entries: [entry] });
    markAsNew(entry);
    return { entry, trials, flops: workload.flops, cancelled: isAborted() };
  } finally {
    exports.searchDestroy(search);
  }
}
