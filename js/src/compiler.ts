// From a problem to its pipelines.
import type { Pipeline } from "./bound_op.js";
import { type Core, stringify } from "./core.js";
import { WgemmError } from "./error.js";
import { type Gpu, STAGE_COMPUTE } from "./gpu.js";
import { Op } from "./op.js";
import type { DeviceCaps, Failure, Options, Shader } from "./plan.js";
import { Planner } from "./planner.js";
import type { Problem } from "./problem.js";
import { emptyTuning, mergeIn, type TuningTable } from "./tuning.js";

/** How many problems are remembered, so that a repeated call does not plan again. */
const RECENT_PLANNERS = 64;

/** The compiler's own words, where a pipeline's error would say only that its module is bad. */
async function firstError(module: GPUShaderModule): Promise<string | undefined> {
  const info = await module.getCompilationInfo().catch(() => undefined);
  const error = info?.messages.find(({ type }) => type === "error");
  return error && `line ${error.lineNum}: ${error.message}`;
}

/** Gives a `Failure` if the shader is at fault, and throws if the device is. */
async function compilePipeline(gpu: Gpu, shader: Shader): Promise<Pipeline | Failure> {
  const { device } = gpu;
  const { label, source, bindings, needs } = shader;
  const captured = gpu.capture(() => {
    const module = device.createShaderModule({ label, code: source });
    const layout = device.createBindGroupLayout({
      label,
      entries: bindings.map((type, binding) => ({
        binding,
        visibility: STAGE_COMPUTE,
        buffer: { type },
      })),
    });
    return device
      .createComputePipelineAsync({
        label,
        layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
        compute: { module, entryPoint: "main" },
      })
      .then(
        (pipeline): Pipeline => ({ pipeline, layout }),
        async (error: Error): Promise<Failure> => {
          return { needs, message: (await firstError(module)) ?? error.message };
        },
      );
  });
  const [result, error] = await Promise.all([captured.value, captured.error]);
  gpu.throwIfLost();
  if (error?.code === "out-of-memory") throw error;
  return error && "pipeline" in result ? { needs, message: error.message } : result;
}

export class Compiler {
  readonly gpu: Gpu;
  readonly core: Core;
  readonly caps: DeviceCaps;
  /** By the shader's source. */
  readonly #pipelines = new Map<string, Promise<Pipeline | Failure>>();
  /** By their needs. */
  readonly #failures = new Map<string, Failure>();
  /** The least recently used first. Each knows all of the failures and of the tuning. */
  readonly #planners = new Map<string, Planner>();
  #tuning = emptyTuning;
  pipelineCount = 0;

  constructor(gpu: Gpu, core: Core, caps: DeviceCaps) {
    this.gpu = gpu;
    this.core = core;
    this.caps = caps;
  }

  get failures(): Failure[] {
    return [...this.#failures.values()];
  }

  get tuning(): TuningTable {
    return this.#tuning;
  }

  addTuning(table: TuningTable): void {
    this.#tuning = mergeIn(this.core, [this.#tuning, table]);
    this.#planners.clear();
  }

  async compile(problem: Problem, options: Options): Promise<Op> {
    const [planner, pipelines] = await this.compileSome(problem, options, (planner) => planner);
    return new Op(this.gpu, planner, pipelines);
  }

  /**
   * Compiles the shaders of what `choose` makes of the planner. It tells the planner of each that
   * does not compile, until all do or it gives up.
   */
  async compileSome<Chosen extends { shaders: readonly Shader[] }>(
    problem: Problem,
    options: Options,
    choose: (planner: Planner) => Chosen,
  ): Promise<[Chosen, Pipeline[]]> {
    this.gpu.throwIfLost();
    // As text, which is a copy: the caller may change its objects while this waits.
    const request = stringify([problem, options]);
    for (;;) {
      const known = this.failures;
      const chosen = choose(this.#plannerFor(request));
      const results = await Promise.all(chosen.shaders.map((shader) => this.pipeline(shader)));
      if (results.every((result) => "pipeline" in result)) return [chosen, results];
      for (const result of results) {
        if ("needs" in result) this.#addFailure(result, known);
      }
    }
  }

  #plannerFor(request: string): Planner {
    let planner = this.#planners.get(request);
    if (!planner) {
      const [problem, options] = JSON.parse(request);
      planner = new Planner(this.core, [problem, this.caps, options, this.failures, this.#tuning]);
    }
    this.#planners.delete(request);
    this.#planners.set(request, planner);
    for (const oldest of this.#planners.keys()) {
      if (this.#planners.size <= RECENT_PLANNERS) break;
      this.#planners.delete(oldest);
    }
    return planner;
  }

  #addFailure(failure: Failure, knownToPlanner: Failure[]): void {
    // The planner had been told and still needs this shader, so planning again would never end.
    if (knownToPlanner.some(({ needs }) => needs === failure.needs)) {
      throw new WgemmError("compile-failed", failure.message);
    }
    if (this.#failures.has(failure.needs)) return;
    this.#failures.set(failure.needs, failure);
    this.#planners.clear();
  }

  pipeline(shader: Shader): Promise<Pipeline | Failure> {
    const cached = this.#pipelines.get(shader.source);
    if (cached) return cached;
    const pending = compilePipeline(this.gpu, shader);
    this.#pipelines.set(shader.source, pending);
    pending.then(
      (result) => {
        if ("pipeline" in result) this.pipelineCount++;
      },
      () => this.#pipelines.delete(shader.source),
    );
    return pending;
  }
}
