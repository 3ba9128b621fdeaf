// Verifies and times one problem on random data.
import type { Compiler } from "./compiler.js";
import { checkObject, refuse, WgemmError } from "./error.js";
import type { Verification } from "./host.js";
import { Op } from "./op.js";
import type { Options, Resources, Sizes } from "./plan.js";
import type { AnyProblem, Operands } from "./problem.js";
import { Workbench, workloadOf } from "./workbench.js";

export interface MeasureOptions extends Options {
  /** Shapes and strides, where they vary. What is not given is as large as can be bound. */
  sizes?: Operands<Sizes>;
  /** Of timing, after half as long a warm-up. Defaults to 0.5. */
  seconds?: number;
  /** Outputs to check, or 0 for all. Defaults to 1024. */
  samples?: number;
  /**
   * Copies of b, or of k and v, which take turns so that they do not sit in the GPU's cache. By
   * default constant and quantized weights get as many as that needs, and all else gets one.
   */
  copies?: number;
}

export interface Measurement {
  kernel: string;
  verification: Verification;
  /** The median for one run. 0 unless the verification passed. */
  seconds: number;
  /** From timestamp queries, or else from the wall clock. */
  timestamps: boolean;
  /** Of one run. */
  flops: number;
  /** Of the operands, each counted once. */
  bytes: number;
  resources: Resources;
}

export async function measure(compiler: Compiler, problem: AnyProblem, all: MeasureOptions) {
  checkObject("options", all);
  const { sizes = {}, seconds = 0.5, samples, copies = 0, ...options } = all;
  if (copies !== (copies | 0)) refuse("copies", copies, "a whole number");
  if (typeof seconds !== "number") refuse("seconds", seconds, "a number");
  const workload = workloadOf(compiler, problem, { sizes, copies, seconds });
  const op = new Op(compiler.pools, await compiler.compile({ problem: workload.problem, options }));
  return Workbench.with(compiler, workload, op, (bench) => bench.measure(op, seconds, samples));
}

/** Why a kernel has no time. If it is `wrong`, it ran and failed verification. */
export interface Fault {
  error: string;
  wrong: boolean;
}

export function isFault(result: Measurement | Fault): result is Fault {
  return "error" in result;
}

/** A lost device is no kernel's fault, and is thrown. */
export async function measuredOrFault(pending: Promise<Measurement>): Promise<Measurement | Fault> {
  try {
    const measured = await pending;
    const { passed, failures, checked, worstIndex, worstValue, worstReference } =
      measured.verification;
    if (passed) return measured;
    const worst = `output ${worstIndex} is ${worstValue}, not ${worstReference}`;
    const error = `${failures} of ${checked} outputs are past the error bound; ${worst}`;
    return { error, wrong: true };
  } catch (error) {
    if (!(error instanceof WgemmError) || error.code === "device-lost") throw error;
    return { error: error.message, wrong: false };
  }
}
