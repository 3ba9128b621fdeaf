// From a problem to a planner whose shaders all compile.
import type { Compiled } from "./binding.js";
import type { Core } from "./core.js";
import { WgemmError } from "./error.js";
import type { Gpu } from "./gpu.js";
import { snapshot } from "./json.js";
import { MatrixChecker } from "./matrix_checker.js";
import type { Pipeline } from "./pipeline.js";
import { PipelineCache } from "./pipeline_cache.js";
import type { DeviceCaps, Failure, Options, Shader } from "./plan.js";
import { Planner } from "./planner.js";
import { Pools } from "./pools.js";
import type { AnyProblem } from "./problem.js";
import { Recent } from "./recent.js";
import { emptyTuning, mergeIn, type TuningTable } from "./tuning.js";

/** How many problems are remembered, so that a repeated call does not plan again. */
const RECENT_PLANNERS = 64;

export interface Request {
  problem: AnyProblem;
  options: Options;
  /** Of the WebGPU objects. */
  label?: string;
}

export class Compiler {
  readonly gpu: Gpu;
  readonly core: Core;
  readonly caps: DeviceCaps;
  readonly matrixChecker: MatrixChecker;
  readonly pools: Pools;
  readonly pipelines: PipelineCache;
  /** Those that would recur in any problem, by their needs. */
  readonly #failures = new Map<string, Failure>();
  /** Each knows all of the tuning. */
  readonly #planners = new Recent<Planner>(RECENT_PLANNERS);
  #tuning = emptyTuning;

  /** It shares the pools of `parent`, and does not check the matrices a second time. */
  constructor(gpu: Gpu, core: Core, caps: DeviceCaps, parent?: Compiler) {
    this.gpu = gpu;
    this.core = core;
    this.caps = caps;
    this.matrixChecker = parent?.matrixChecker ?? new MatrixChecker(gpu, core, caps);
    this.pools = parent?.pools ?? new Pools(gpu);
    this.pipelines = new PipelineCache(gpu);
  }

  get tuning(): TuningTable {
    return this.#tuning;
  }

  addTuning(table: TuningTable): void {
    this.#tuning = mergeIn(this.core, [this.#tuning, table]);
    this.#planners.clear();
  }

  destroy(): void {
    this.pools.destroy();
    this.pipelines.clear();
    this.#planners.clear();
  }

  /** The plan that `compile` would begin with. */
  planner({ problem, options }: Request): Planner {
    return this.#plannerFor(problem, options, [...this.#failures.values()]);
  }

  async compile(request: Request): Promise<Compiled & { failures: Failure[] }> {
    const { chosen, ...rest } = await this.compileSome(request, (planner) => planner);
    return { planner: chosen, ...rest };
  }

  /**
   * Compiles the shaders of what `choose` makes of the planner. It tells the planner of each that
   * does not compile or whose matrices fail their check, until none is left or it gives up. The
   * first `choose` comes before the first wait.
   */
  async compileSome<Chosen extends { shaders: readonly Shader[] }>(
    { label, ...request }: Request,
    choose: (planner: Planner) => Chosen,
  ): Promise<{ chosen: Chosen; pipelines: Pipeline[]; failures: Failure[] }> {
    this.gpu.throwIfLost();
    const problem = snapshot("problem", request.problem);
    const options = snapshot("options", request.options);
    const failures = new Map(this.#failures);
    for (;;) {
      const known = [...failures.values()];
      const chosen = choose(this.#plannerFor(problem, options, known));
      const compiling = chosen.shaders.map((shader) => this.pipelines.compile(shader, label));
      // The check's own shaders compile beside these, so that it adds little to the wait.
      const checking = this.matrixChecker.failuresOf(chosen.shaders);
      // An error waits for the rest, or a second try would share those that are yet to fail.
      await Promise.allSettled([checking, ...compiling]);
      const [wrong, results] = await Promise.all([checking, Promise.all(compiling)]);
      const pipelines = results.filter((result) => "pipeline" in result);
      const found = results.filter((result) => "needs" in result);
      if (found.length === 0) found.push(...wrong);
      this.pools.throwIfDestroyed();
      if (found.length === 0) return { chosen, pipelines, failures: known };
      for (const failure of found) {
        throwIfKnown(failure, known);
        failures.set(failure.needs, failure);
        if (await this.#recurs(failure)) this.#failures.set(failure.needs, failure);
      }
    }
  }

  /** Uses no subgroup matrices that have yet to pass their check, as that takes a wait. */
  compileNow({ problem, options, label = "" }: Request): Compiled {
    this.gpu.throwIfLost();
    for (const failures = [...this.#failures.values()]; ; ) {
      let planner = this.#plannerFor(problem, options, failures);
      if (!this.matrixChecker.hasPassed(planner.shaders)) {
        if (options.kernel) {
          const message = `the kernel ${options.kernel} needs a check of the device's subgroup matrices, which takes a wait; expected one compile of it first`;
          throw new WgemmError("not-applicable", message);
        }
        planner = this.#plannerFor(problem, options, failures, false);
      }
      const results = planner.shaders.map((shader) => this.pipelines.compileNow(shader, label));
      const failure = results.find((result) => "needs" in result);
      if (!failure) return { planner, pipelines: results as Pipeline[] };
      throwIfKnown(failure, failures);
      failures.push(failure);
    }
  }

  #plannerFor(
    problem: AnyProblem,
    options: Options,
    failures: Failure[],
    matrices = true,
  ): Planner {
    this.pools.throwIfDestroyed();
    // The feature itself stays, since it decides what is packed.
    const caps = matrices ? this.caps : { ...this.caps, matrixConfigs: [] };
    return this.#planners.findOrMake(
      JSON.stringify([problem, options, failures, matrices]),
      () => new Planner(this.core, [problem, caps, options, failures, this.#tuning]),
    );
  }

  /** Whether any problem would meet this failure: see src/api/trial_shader.h. */
  async #recurs({ needs, wrongResult }: Failure): Promise<boolean> {
    if (wrongResult) return true;
    const { core, caps } = this;
    const trial = core.exchange<Shader | null>([needs, caps], core.exports.plannerTrialShader);
    return trial !== null && "needs" in (await this.pipelines.compile(trial));
  }
}

/** The planner had been told and still needs this shader, so planning again would never end. */
function throwIfKnown(failure: Failure, known: readonly Failure[]): void {
  if (known.some(({ needs }) => needs === failure.needs)) {
    throw new WgemmError("compile-failed", failure.message);
  }
}
