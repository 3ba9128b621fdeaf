// Runs the core's ladder of kernels, and its probes of the device's peaks.
import type { Compiler } from "./compiler.js";
import { checkFields, fieldsOf } from "./error.js";
import { snapshot } from "./json.js";
import { type Fault, isFault, type Measurement, measure, measuredOrFault } from "./measure.js";
import type { Resources, Shader } from "./plan.js";
import { ProbeBench, type ProbeRun } from "./probe_bench.js";
import type { Problem } from "./problem.js";
import { watchSignal } from "./signal.js";
import { time } from "./timing.js";

/** One step of the ladder. Its numbers are 0 if there is an error. */
export interface Rung {
  name: string;
  description: string;
  kernel: string;
  /** Why it did not run, or how its result was wrong. If empty, the result was verified. */
  error: string;
  seconds: number;
  gigaflopsPerSecond: number;
  /** Over the rung "naive", if that ran. */
  speedUp: number;
  /** Of the peak of the multipliers that it uses. */
  shareOfPeak: number;
  /** With each operand counted once. */
  shareOfBandwidth: number;
  resources: Resources;
  /** True if it ran and failed verification, which no kernel should. */
  wrong?: boolean;
}

/** What the device reaches when it does nothing else. 0 where a probe cannot run. */
export interface Peaks {
  flopsPerSecond: number;
  matrixFlopsPerSecond: number;
  bytesPerSecond: number;
}

export interface SweepOptions {
  /** Of the square matrices. Defaults to what suits the device. */
  size?: number;
  /** Their names. Defaults to all. */
  rungs?: readonly string[];
  /** Of timing, for each. Defaults to 0.2. */
  seconds?: number;
  onRung?: (rung: Rung, index: number, count: number) => void;
  /** Ends the sweep after the rung that is running. The promise still resolves. */
  signal?: AbortSignal;
}

const optionNames = fieldsOf<SweepOptions>({ size: 0, rungs: 0, seconds: 0, onRung: 0, signal: 0 });

export interface Sweep {
  size: number;
  peaks: Peaks;
  rungs: Rung[];
  cancelled: boolean;
}

// As in src/tune/ladder.h.
export interface Probe {
  peak: keyof Peaks;
  shader: Shader;
  run: ProbeRun;
  work: number;
}
export type Step = Pick<Rung, "name" | "description" | "kernel"> & { problem: Problem };
export type Ladder = { size: number; probes: Probe[]; steps: Step[] };

/** In `work` a second, or 0 if the probe does not compile or finds no memory. */
function rateOf(compiler: Compiler, probe: Probe, seconds: number): Promise<number> {
  return ProbeBench.with(compiler, [probe.shader], async (bench) => {
    const record = await bench.prepare(probe.run);
    return record ? probe.work / (await time(compiler.gpu, record, seconds)).seconds : 0;
  });
}

function rungOf({ name, description, kernel }: Step, result: Measurement | Fault, earlier: Sweep) {
  const resources = { threads: 0, sumsPerThread: 0, workgroupBytes: 0 };
  const none = { kernel, seconds: 0, flops: 0, bytes: 0, resources };
  const measured = isFault(result) ? none : result;
  const { seconds, flops, bytes } = measured;
  const share = (work: number, peak: number) => (seconds && peak ? work / seconds / peak : 0);
  const { peaks } = earlier;
  const onMatrices = measured.kernel.startsWith("subgroup_matrix");
  const [first = { name, seconds }] = earlier.rungs;
  return {
    name,
    description,
    kernel: measured.kernel,
    error: isFault(result) ? result.error : "",
    seconds,
    gigaflopsPerSecond: share(flops, 1e9),
    speedUp: first.name === "naive" ? share(first.seconds, 1) : 0,
    shareOfPeak: share(flops, onMatrices ? peaks.matrixFlopsPerSecond : peaks.flopsPerSecond),
    shareOfBandwidth: share(bytes, peaks.bytesPerSecond),
    resources: measured.resources,
    wrong: isFault(result) && result.wrong,
  } satisfies Rung;
}

export async function sweep(compiler: Compiler, all: SweepOptions): Promise<Sweep> {
  checkFields("options", all, optionNames);
  const { onRung, signal, seconds = 0.2, ...options } = all;
  const { core, caps } = compiler;
  const isAborted = watchSignal(signal);
  const request = [caps, snapshot("options", { ...options, seconds })];
  const { size, probes, steps } = core.exchange<Ladder>(request, core.exports.ladderDescribe);

  const peaks = { flopsPerSecond: 0, matrixFlopsPerSecond: 0, bytesPerSecond: 0 };
  for (const probe of probes) {
    if (!isAborted()) peaks[probe.peak] = await rateOf(compiler, probe, seconds);
  }
  const swept: Sweep = { size, peaks, rungs: [], cancelled: false };
  for (const [index, step] of steps.entries()) {
    if (isAborted()) return { ...swept, cancelled: true };
    const pending = measure(compiler, step.problem, { kernel: step.kernel, seconds });
    const rung = rungOf(step, await measuredOrFault(pending), swept);
    swept.rungs.push(rung);
    onRung?.(rung, index, steps.length);
  }
  return swept;
}
