// The ways to compile: in the background, at once, and many problems side by side.
import type { Compiled } from "./binding.js";
import type { Compiler, Request } from "./compiler.js";
import {
  checkFields,
  checkObject,
  describe,
  fieldsOf,
  labelled,
  refuse,
  WgemmError,
} from "./error.js";
import { snapshot } from "./json.js";
import { Op } from "./op.js";
import type { Options } from "./plan.js";
import { warnOfUnusedSettings } from "./planner.js";
import type { AnyProblem } from "./problem.js";
import { signalOf } from "./signal.js";

export interface CompileOptions extends Options {
  /** The operation is usable after its first kernel, and the others compile in the background. */
  lazy?: boolean;
  /** Begins the messages of its errors, and names its WebGPU objects in a debugger. */
  label?: string;
}

/** One problem of `compileAll`. Its own options override those of the call. */
export type CompileJob = AnyProblem | { problem: AnyProblem; options?: CompileOptions };
export type CompileJobs = readonly CompileJob[] | Readonly<Record<string, CompileJob>>;

export interface CompileProgress {
  done: number;
  total: number;
  /** Of the problem that has just become usable. */
  label: string;
}

export interface CompileAllOptions extends CompileOptions {
  /** Each problem's label is this, a slash, and its own label or else its key. */
  label?: string;
  /** Is called once for each problem. */
  onProgress?: (progress: CompileProgress) => void;
  /**
   * Rejects the call with the code `cancelled`. Shaders that have begun go on compiling, and stay in
   * the context's cache.
   */
  signal?: AbortSignal;
}

/**
 * WebGPU cannot stop a compile. So only this many problems are begun at a time, which is enough to
 * keep a machine's cores busy.
 */
const PROBLEMS_AT_ONCE = 16;

const optionNames = fieldsOf<CompileOptions>({
  kernel: 0,
  maxDispatchFlops: 0,
  shippedTuning: 0,
  typicalSizes: 0,
  maxShaders: 0,
  lazy: 0,
  label: 0,
});

type Job = Required<Request> & { lazy: boolean };

/** Copies the arguments, which the caller may then change. */
function jobOf({ core }: Compiler, problem: AnyProblem, all: CompileOptions): Job {
  checkObject("options", all);
  const { lazy = false, label = "", ...options } = all;
  if (typeof label !== "string") refuse("options.label", label, "a string");
  try {
    // As in JSON, a field that is undefined is no field.
    checkFields("options", snapshot("options", all), optionNames);
    if (typeof lazy !== "boolean") refuse("options.lazy", lazy, "true or false");
    const job = { problem: snapshot("problem", problem), options: snapshot("options", options) };
    warnOfUnusedSettings(core, job.problem);
    return { ...job, label, lazy };
  } catch (error) {
    throw labelled(label, error);
  }
}

/**
 * A lazy operation begins with a single shader. The best for its first typical size is likely to be
 * among its final ones too.
 */
function firstOf(job: Job): Request {
  if (!job.lazy) return job;
  const options = { ...job.options, maxShaders: 1 };
  if (Array.isArray(options.typicalSizes)) options.typicalSizes = options.typicalSizes.slice(0, 1);
  return { ...job, options };
}

function withBackground(compiler: Compiler, job: Job, first: Compiled): Op {
  const background = { planner: compiler.planner(job), compiled: compiler.compile(job) };
  return new Op(compiler.pools, first, job.label, background);
}

async function run(compiler: Compiler, job: Job): Promise<Op> {
  try {
    const first = await compiler.compile(firstOf(job));
    // If all was cached, only this round trip would tell of a device that has just been lost.
    await compiler.gpu.checked(() => {});
    return job.lazy
      ? withBackground(compiler, job, first)
      : new Op(compiler.pools, first, job.label);
  } catch (error) {
    throw labelled(job.label, error);
  }
}

export async function compile(compiler: Compiler, problem: AnyProblem, options: CompileOptions) {
  return run(compiler, jobOf(compiler, problem, options));
}

export function compileSync(compiler: Compiler, problem: AnyProblem, options: CompileOptions): Op {
  const job = jobOf(compiler, problem, options);
  try {
    // The background also learns whether those shaders did compile.
    return withBackground(compiler, job, compiler.compileNow(firstOf(job)));
  } catch (error) {
    throw labelled(job.label, error);
  }
}

/** Anything else would be read as a record that is empty, or of the wrong things. */
function checkCollection(given: CompileJobs): void {
  const { op, problem } = given as { op?: unknown; problem?: { op?: unknown } };
  const isOne = typeof op === "string" || (problem?.op !== undefined && "options" in given);
  if (isOne) refuse("problems", given, "an array or a record of problems, not one problem");
  if (!["Array", "Object"].includes(describe(given)))
    refuse("problems", given, "an array or a record");
}

function jobsOf(compiler: Compiler, given: CompileJobs, all: CompileOptions): Job[] {
  checkCollection(given);
  if (typeof (all.label ?? "") !== "string") refuse("options.label", all.label, "a string");
  return Object.entries(Array.isArray(given) ? [...given] : given).map(
    ([key, item]: [string, CompileJob]) => {
      checkObject(`problems[${key}]`, item);
      if ("problem" in item) checkFields(`problems[${key}]`, item, ["problem", "options"]);
      const { problem, options } = "problem" in item ? item : { problem: item, options: {} };
      const label = [all.label, options?.label || key].filter(Boolean).join("/");
      return jobOf(compiler, problem, { ...all, ...options, label });
    },
  );
}

export async function compileAll(
  compiler: Compiler,
  given: CompileJobs,
  options: CompileAllOptions,
): Promise<Op[] | Record<string, Op>> {
  compiler.pools.throwIfDestroyed();
  checkObject("problems", given);
  checkObject("options", options);
  const { onProgress, signal: signalOption, ...all } = options;
  if (onProgress !== undefined && typeof onProgress !== "function") {
    refuse("options.onProgress", onProgress, "a function");
  }
  const keys = Array.isArray(given) ? undefined : Object.keys(given);
  const jobs = jobsOf(compiler, given, all);
  const signal = signalOf(signalOption);

  const ops: Op[] = [];
  const waiting = jobs.entries();
  let done = 0;
  let hasEnded = false;
  const work = async () => {
    for (const [index, job] of waiting) {
      if (hasEnded || signal?.aborted) return;
      ops[index] = await run(compiler, job);
      if (hasEnded || signal?.aborted) return;
      done++;
      onProgress?.({ done, total: jobs.length, label: job.label });
    }
  };
  let wake = () => {};
  const aborted = new Promise<void>((resolve) => {
    wake = () => resolve();
  });
  signal?.addEventListener?.("abort", wake);
  try {
    await Promise.race([aborted, Promise.all(Array.from({ length: PROBLEMS_AT_ONCE }, work))]);
  } finally {
    hasEnded = true;
    signal?.removeEventListener?.("abort", wake);
  }
  if (signal?.aborted) {
    const message = `${all.label || "compileAll"} was cancelled after ${done} of ${jobs.length} problems`;
    throw new WgemmError("cancelled", message, { cause: signal.reason });
  }
  return keys ? Object.fromEntries(keys.map((key, index) => [key, ops[index] as Op])) : ops;
}
