import { type Core, pushList, sharedCore } from "./core.js";
import { checkFields, checkObject, refuse } from "./error.js";
import type {
  DeviceCaps,
  Failure,
  Options,
  Placement,
  Plan,
  Shader,
  Sizes,
  Stage,
  Verdict,
} from "./plan.js";
import { dtypes, type Operands, operandSlots, type Problem, slots } from "./problem.js";
import { emptyTuning, type TuningTable } from "./tuning.js";

function flatten(operands: Operands<Placement>): number[] {
  checkFields("operands", operands, operandSlots);
  const numbers: number[] = [];
  for (const slot of operandSlots) {
    const placement = operands[slot];
    numbers.push(placement ? 1 : 0);
    if (!placement) continue;
    checkObject(slot, placement);
    const { buffer = 0, bufferBytes = 0, storageUsage = true, offset = 0, packing } = placement;
    if (typeof offset !== "number") refuse(`${slot}.offset`, offset, "a number of bytes");
    numbers.push(buffer, bufferBytes, storageUsage ? 1 : 0, offset);
    pushList(numbers, slot, "shape", placement.shape);
    pushList(numbers, slot, "strides", placement.strides);
    numbers.push(packing ?? 0);
  }
  return numbers;
}

function readStage(core: Core): Stage {
  const reply = core.numbers();
  return {
    kernel: core.text(),
    dispatches: reply.list(() => ({
      shader: reply.number(),
      workgroups: reply.number(),
      bindings: reply.list(() => ({
        slot: reply.name(slots),
        offset: reply.number(),
        size: reply.number(),
      })),
    })),
    parameters: reply.numbers(),
    scratchBytes: reply.number(),
    outDType: reply.name(dtypes),
    outShape: reply.numbers(),
    outBytes: reply.number(),
  };
}

const dropped = new FinalizationRegistry<{ core: Core; address: number }>(({ core, address }) =>
  core.exports.plannerDestroy(address),
);

/**
 * The kernels for one problem, over all of its sizes. It needs no GPU: use it to drive a WebGPU
 * host of your own, or to see the plan for a device that you lack.
 */
export class Planner {
  /** All that `pack` and `run` will ever dispatch. */
  readonly shaders: readonly Shader[];
  /** Names the layout of the packed weights, or is 0. Problems that agree on it can share them. */
  readonly packing: number;
  readonly #core: Core;
  readonly #address: number;

  /** @internal */
  constructor(
    core: Core,
    request: [Problem, DeviceCaps, Options, readonly Failure[], TuningTable],
  ) {
    core.sendJson(request);
    core.check(core.exports.plannerCreate());
    this.#core = core;
    this.#address = core.numbers().number();
    dropped.register(this, { core, address: this.#address });
    this.shaders = JSON.parse(core.text());
    this.packing = core.exports.plannerPacking(this.#address);
  }

  /**
   * Checks the operands against the problem and the device, and lays out the work. Without
   * `operands.scratch`, scratch is bound from offset 0 of a buffer that the host makes.
   */
  run(operands: Operands<Placement>): Stage {
    return readStage(this.#call(this.#core.exports.plannerRun, operands));
  }

  /** Reads the slot `b` and writes `out`, a buffer of the stage's `outBytes` that the host makes. */
  pack(b: Placement): Stage {
    return readStage(this.#call(this.#core.exports.plannerPack, { b }));
  }

  /**
   * The whole plan for operands in buffers of their own. A varying size that is not given is taken
   * at its largest.
   */
  plan(sizes: Operands<Sizes> = {}): Plan {
    return JSON.parse(this.#call(this.#core.exports.plannerPlan, sizes).text());
  }

  /** Every kernel that was considered: the chosen one, the losers by cost, then the rest. */
  explain(sizes: Operands<Sizes> = {}): Verdict[] {
    return JSON.parse(this.#call(this.#core.exports.plannerExplain, sizes).text());
  }

  /** @internal `plan(sizes).run`, at a fraction of the cost. */
  runAt(sizes: Operands<Sizes>): Stage {
    return readStage(this.#call(this.#core.exports.plannerRunAt, sizes));
  }

  #call(method: (address: number) => number, operands: Operands<Placement>): Core {
    this.#core.sendNumbers(flatten(operands));
    this.#core.check(method(this.#address));
    return this.#core;
  }
}

/** Plans a problem for a device that is described by `caps`; by default the least that WebGPU has. */
export async function createPlanner(
  problem: Problem,
  caps: DeviceCaps = {},
  options: Options = {},
  failures: readonly Failure[] = [],
  tuning: TuningTable = emptyTuning,
): Promise<Planner> {
  return new Planner(await sharedCore(), [problem, caps, options, failures, tuning]);
}
