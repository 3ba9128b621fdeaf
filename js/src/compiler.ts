// From a problem to its pipelines.
import type { Pipeline } from "./bound_op.js";
import type { Core } from "./core.js";
import { WgemmError } from "./error.js";
import type { Gpu } from "./gpu.js";
import { snapshot } from "./json.js";
import { MatrixChecker } from "./matrix_checker.js";
import { Op } from "./op.js";
import { compilePipeline } from "./pipeline.js";
import type { DeviceCaps, Failure, Options, Shader } from "./plan.js";
import { Planner } from "./planner.js";
import type { Problem } from "./problem.js";
import { emptyTuning, mergeIn, type TuningTable } from "./tuning.js";

/** How many problems are remembered, so that a repeated call does not plan again. */
const RECENT_PLANNERS = 64;

export class Compiler {
  readonly gpu: Gpu;
  readonly core: Core;
  readonly caps: DeviceCaps;
  readonly matrixChecker: MatrixChecker;
  /** By the shader's source. */
  readonly #pipelines = new Map<string, Promise<Pipeline | Failure>>();
  /** Those that would recur in any problem, by their needs. */
  readonly #failures = new Map<string, Failure>();
  /** The least recently used first. Each knows all of the tuning. */
  readonly #planners = new Map<string, Planner>();
  #tuning = emptyTuning;
  pipelineCount = 0;

  constructor(
    gpu: Gpu,
    core: Core,
    caps: DeviceCaps,
    checker = new MatrixChecker(gpu, core, caps),
  ) {
    this.gpu = gpu;
    this.core = core;
    this.caps = caps;
    this.matrixChecker = checker;
  }

  get tuning(): TuningTable {
    return this.#tuning;
  }

  addTuning(table: TuningTable): void {
    this.#tuning = mergeIn(this.core, [this.#tuning, table]);
    this.#planners.clear();
  }

  async compile(problem: Problem, options: Options): Promise<Op> {
    const { chosen, pipelines } = await this.compileSome(problem, options, (planner) => planner);
    return new Op(this.gpu, chosen, pipelines);
  }

  /**
   * Compiles the shaders of what `choose` makes of the planner. It tells the planner of each that
   * does not compile or whose matrices fail their check, until none is left or it gives up. The
   * first `choose` comes before the first wait.
   */
  async compileSome<Chosen extends { shaders: readonly Shader[] }>(
    problem: Problem,
    options: Options,
    choose: (planner: Planner) => Chosen,
  ): Promise<{ chosen: Chosen; pipelines: Pipeline[]; failures: Failure[] }> {
    this.gpu.throwIfLost();
    const request = [snapshot("problem", problem), snapshot("options", options)] as const;
    const failures = new Map(this.#failures);
    for (;;) {
      const known = [...failures.values()];
      const chosen = choose(this.#plannerFor(...request, known));
      const results = await Promise.all(chosen.shaders.map((shader) => this.pipeline(shader)));
      const pipelines = results.filter((result) => "pipeline" in result);
      const found = results.filter((result) => "needs" in result);
      if (found.length === 0) found.push(...(await this.matrixChecker.failuresOf(chosen.shaders)));
      if (found.length === 0) return { chosen, pipelines, failures: known };
      for (const failure of found) {
        // The planner had been told and still needs this shader, so planning again would never end.
        if (known.some(({ needs }) => needs === failure.needs)) {
          throw new WgemmError("compile-failed", failure.message);
        }
        failures.set(failure.needs, failure);
        if (await this.#recurs(failure)) this.#failures.set(failure.needs, failure);
      }
    }
  }

  #plannerFor(problem: Problem, options: Options, failures: Failure[]): Planner {
    const key = JSON.stringify([problem, options, failures]);
    const planner =
      this.#planners.get(key) ??
      new Planner(this.core, [problem, this.caps, options, failures, this.#tuning]);
    this.#planners.delete(key);
    this.#planners.set(key, planner);
    for (const oldest of this.#planners.keys()) {
      if (this.#planners.size <= RECENT_PLANNERS) break;
      this.#planners.delete(oldest);
    }
    return planner;
  }

  /** Whether any problem would meet this failure: see src/api/trial_shader.h. */
  async #recurs({ needs, wrongResult }: Failure): Promise<boolean> {
    if (wrongResult) return true;
    const { core, caps } = this;
    const trial = core.exchange<Shader | null>([needs, caps], core.exports.plannerTrialShader);
    return trial !== null && "needs" in (await this.pipeline(trial));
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
