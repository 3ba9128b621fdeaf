import { calibrate, findCalibration } from "./calibrate.js";
import { CallHistory } from "./call_history.js";
import {
  type AttentionOptions,
  attentionCall,
  type Call,
  type Conv1dOptions,
  type Conv2dOptions,
  type ConvTransposeOptions,
  type FloatResult,
  type HostResult,
  integerCall,
  type MatmulIntegerOptions,
  type MatmulOptions,
  type OutType,
  productCall,
} from "./call_options.js";
import {
  type CompileAllOptions,
  type CompileJobs,
  type CompileOptions,
  compile,
  compileAll,
  compileSync,
} from "./compile.js";
import { Compiler } from "./compiler.js";
import { type Core, sharedCore } from "./core.js";
import { readCaps } from "./device.js";
import { checkFields, describe, refuse } from "./error.js";
import { Gpu } from "./gpu.js";
import { describeOperands } from "./host.js";
import { snapshot } from "./json.js";
import { type Measurement, type MeasureOptions, measure } from "./measure.js";
import { runOnHost } from "./one_call.js";
import type { Op } from "./op.js";
import type { DeviceCaps } from "./plan.js";
import { warnOfUnusedSettings } from "./planner.js";
import type { AnyProblem, Problem } from "./problem.js";
import { type Sweep, type SweepOptions, sweep } from "./sweep.js";
import {
  type AnyTensor,
  type ByteArray,
  checkDense,
  dtypeOf,
  type FloatArray,
  type HostInput,
} from "./tensor.js";
import { type Tuned, type TuneOptions, tune } from "./tune.js";
import { type Calibration, type TuningTable, warnOfFeatures } from "./tuning.js";
import { warn } from "./warning.js";

/** A device and the pipelines compiled for it. Made by {@link createContext}. */
export class Context {
  readonly device: GPUDevice;
  /** What the planner knows of the device. */
  readonly caps: Readonly<DeviceCaps>;
  readonly #core: Core;
  readonly #compiler: Compiler;
  readonly #calls = new CallHistory();

  /** @internal */
  constructor(gpu: Gpu, core: Core, caps: DeviceCaps) {
    this.device = gpu.device;
    this.caps = caps;
    this.#core = core;
    this.#compiler = new Compiler(gpu, core, caps);
  }

  /** How many distinct shaders have been compiled. */
  get pipelineCount(): number {
    return this.#compiler.pipelines.count;
  }

  /**
   * Compiles, in the background, every shader that the problem needs at any of its sizes. If one
   * does not compile, the next best kernel takes its place, and `op.explain()` tells of it.
   * The same goes for subgroup matrices that fail the known-answer check before their first use.
   */
  compile(problem: AnyProblem, options: CompileOptions = {}): Promise<Op> {
    return compile(this.#compiler, problem, options);
  }

  /**
   * Compiles an array or a record of problems side by side, and gives their operations in the same
   * form. The first error ends it.
   */
  compileAll<const Jobs extends CompileJobs>(
    problems: Jobs,
    options: CompileAllOptions = {},
  ): Promise<{ -readonly [Key in keyof Jobs]: Op }> {
    return compileAll(this.#compiler, problems, options) as Promise<never>;
  }

  /**
   * For an engine that cannot wait. The operation is usable at once, and WebGPU compiles before it
   * first runs. Subgroup matrices need a check that takes a wait, so until a kind has passed it in
   * this context, an operation takes them up only once it is {@link Op.ready}. By then a shader that
   * did not compile has been replaced too; before, it fails the commands that it is in.
   */
  compileSync(problem: AnyProblem, options: CompileOptions = {}): Op {
    return compileSync(this.#compiler, problem, options);
  }

  /**
   * NumPy's `matmul` on typed arrays: uploads, runs, waits and reads back. It compiles only the
   * shaders that it dispatches, and calls of many sizes share a few. The
   * arrays are uploaded before it returns, so you may change them at once.
   *
   * @example
   * const c = await context.matmul({ data: a, shape: [m, k] }, { data: b, shape: [k, n] });
   */
  matmul<A extends FloatArray, Out extends OutType | undefined = undefined>(
    a: HostInput<A>,
    b: HostInput,
    options: MatmulOptions<Out> = {},
  ): Promise<FloatResult<A, Out>> {
    return this.#call({ a, b }, () => productCall("matmul", options));
  }

  /**
   * ONNX's MatMulInteger on typed arrays: the exact sums of (a - aZeroPoint) * (b - bZeroPoint).
   * With a scale or an `outDType` they become floats, and go through the epilogue.
   */
  matmulInteger(
    a: HostInput<ByteArray>,
    b: HostInput<ByteArray>,
    options?: MatmulIntegerOptions<"i32"> & { aScale?: never; bScale?: never },
  ): Promise<HostResult<Int32Array<ArrayBuffer>>>;
  matmulInteger<Out extends OutType = "f32">(
    a: HostInput<ByteArray>,
    b: HostInput<ByteArray>,
    options: MatmulIntegerOptions<Out> &
      ({ aScale: object } | { bScale: object } | { outDType: Out }),
  ): Promise<FloatResult<Float32Array, Out>>;
  matmulInteger(
    a: HostInput<ByteArray>,
    b: HostInput<ByteArray>,
    options?: MatmulIntegerOptions,
  ): Promise<HostResult<Int32Array<ArrayBuffer>> | FloatResult<Float32Array, OutType>>;
  matmulInteger(a: AnyTensor, b: AnyTensor, options: MatmulIntegerOptions = {}): Promise<unknown> {
    return this.#call({ a, b }, () => {
      if (!["i8", "u8"].includes(dtypeOf("a", a)))
        refuse("a.data", a.data, "an Int8Array or a Uint8Array");
      return integerCall(options);
    });
  }

  /**
   * ONNX's Conv on typed arrays: uploads, runs, waits and reads back. Calls that differ only in
   * the batch share their shaders. The arrays are uploaded before it returns.
   */
  conv2d<A extends FloatArray, Out extends OutType | undefined = undefined>(
    images: HostInput<A>,
    filter: HostInput<FloatArray>,
    options: Conv2dOptions<Out> = {},
  ): Promise<FloatResult<A, Out>> {
    return this.#call({ a: images, b: filter }, () => productCall("conv2d", options));
  }

  /** The same in one dimension, where calls that differ in the length share their shaders too. */
  conv1d<A extends FloatArray, Out extends OutType | undefined = undefined>(
    signals: HostInput<A>,
    filter: HostInput<FloatArray>,
    options: Conv1dOptions<Out> = {},
  ): Promise<FloatResult<A, Out>> {
    return this.#call({ a: signals, b: filter }, () => productCall("conv1d", options));
  }

  /** The same for ONNX's ConvTranspose, in one dimension or two as `images` has three axes or four. */
  convTranspose<A extends FloatArray, Out extends OutType | undefined = undefined>(
    images: HostInput<A>,
    filter: HostInput<FloatArray>,
    options: ConvTransposeOptions<Out> = {},
  ): Promise<FloatResult<A, Out>> {
    return this.#call({ a: images, b: filter }, () => productCall("conv-transpose", options));
  }

  /**
   * Attention on typed arrays: uploads, runs, waits and reads back. Calls that differ only in the
   * batch and the sequences share their shaders. The arrays are uploaded before it returns.
   *
   * @param q [B, Hq, Sq, D]
   * @param k [B, Hkv, Skv, D]
   * @param v [B, Hkv, Skv, Dv]
   */
  attention<Q extends FloatArray, Out extends OutType | undefined = undefined>(
    q: HostInput<Q>,
    k: HostInput<FloatArray>,
    v: HostInput<FloatArray>,
    options: AttentionOptions<Out> = {},
  ): Promise<FloatResult<Q, Out>> {
    return this.#call({ q, k, v }, () => attentionCall(options));
  }

  /** Verifies and times the problem on random data of its own. */
  async measure(problem: AnyProblem, options: MeasureOptions = {}): Promise<Measurement> {
    this.#warnOf(problem);
    return measure(this.#compiler, problem, options);
  }

  /** Searches for the fastest kernel on this device, and adds what it finds to {@link tuning}. */
  async tune(problem: AnyProblem, options: TuneOptions = {}): Promise<Tuned> {
    this.#warnOf(problem);
    return tune(this.#compiler, problem, options);
  }

  /**
   * Measures this device for the planner in about a second, and adds the result to {@link tuning}.
   * It tells what a browser hides: how large the GPU is.
   */
  calibrate(): Promise<Calibration> {
    return calibrate(this.#compiler);
  }

  /** The one in {@link tuning} that the planner follows for this device, if there is any. */
  get calibration(): Calibration | undefined {
    return findCalibration(this.#compiler);
  }

  /** A copy of all that has been tuned, calibrated or added. */
  get tuning(): TuningTable {
    return structuredClone(this.#compiler.tuning);
  }

  /** Merges a table into {@link tuning}. Operations that are compiled from now on follow it. */
  addTuning(table: TuningTable): void {
    this.#compiler.addTuning(table);
    warnOfFeatures(table);
  }

  /** Times a ladder of kernels, from the naive one to the planner's choice. */
  sweep(options: SweepOptions = {}): Promise<Sweep> {
    return sweep(this.#compiler, options);
  }

  /**
   * Empties its caches and frees its pools, and leaves the device alone. Call it after the last
   * submit. From then on it is an error to compile with it, or to bind or encode what it has compiled.
   */
  destroy(): void {
    this.#compiler.destroy();
  }

  [Symbol.dispose](): void {
    this.destroy();
  }

  #warnOf(problem: AnyProblem): void {
    warnOfUnusedSettings(this.#core, snapshot("problem", problem));
  }

  /** `sortOptions` runs in here, so that what it throws rejects the promise. */
  async #call<Result>(inputs: Record<string, AnyTensor>, sortOptions: () => Call): Promise<Result> {
    const { settings, operands, options } = sortOptions();
    for (const [slot, tensor] of Object.entries(inputs)) checkDense(slot, tensor);
    for (const [slot, tensor] of Object.entries(operands)) {
      if (tensor) checkDense(slot, tensor);
    }
    const tensors = { ...inputs, ...operands };
    const most = this.device.limits.maxBufferSize;
    const problems = describeOperands(this.#core, snapshot("options", settings), tensors, most);
    // The core spells out every default, so only the caller's own numbers tell what was given.
    const { own } = problems;
    const { epilogue } = settings as Partial<Problem>;
    this.#warnOf(
      own.op === "attention"
        ? own
        : ({ ...own, epilogue: { ...epilogue, addend: own.epilogue?.addend } } as Problem),
    );
    const request = this.#calls.choose(problems, options);
    return (await runOnHost(this.#compiler, request, tensors)) as Result;
  }
}

export interface ContextOptions {
  /** The device's own adapter. It lists the subgroup matrices, which are otherwise found by trial. */
  adapter?: GPUAdapter | null | undefined;
}

/** Borrows the caller's device, and plans for the features and limits that it was created with. */
export async function createContext(
  device: GPUDevice,
  options: ContextOptions = {},
): Promise<Context> {
  if (typeof device?.createShaderModule !== "function") refuse("device", device, "a GPUDevice");
  if ("requestDevice" in Object(options)) refuse("options", options, "{ adapter }");
  checkFields("options", options, ["adapter"]);
  const { adapter } = options;
  if (adapter && !adapter.info && typeof adapter.requestDevice !== "function") {
    warn(`options.adapter is ${describe(adapter)}, which has no effect; expected a GPUAdapter`);
  }
  const caps = readCaps(device, adapter ?? undefined);
  return new Context(Gpu.of(device), await sharedCore(), caps);
}
