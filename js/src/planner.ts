import { type Core, type NumberReader, pushList, sharedCore } from "./core.js";
import { checkFields, checkObject, fieldsOf, refuse } from "./error.js";
import { snapshot } from "./json.js";
import type {
  DeviceCaps,
  Dispatch,
  Failure,
  Options,
  Placement,
  Plan,
  Shader,
  Sizes,
  Stage,
  Verdict,
} from "./plan.js";
import {
  type AnyProblem,
  type BoundOperands,
  boundSlots,
  dtypes,
  type Operands,
  slots,
} from "./problem.js";
import { type BoundStage, StageCache } from "./stage_cache.js";
import { emptyTuning, type TuningTable, warnOfFeatures } from "./tuning.js";
import { warn } from "./warning.js";

/** A host tensor or a view of a buffer may stand for its sizes, so their fields pass too. */
const placementFields = new Set([
  ...fieldsOf<Placement>({
    shape: 0,
    strides: 0,
    buffer: 0,
    bufferBytes: 0,
    storageUsage: 0,
    offset: 0,
    size: 0,
    packing: 0,
    parts: 0,
  }),
  ...["data", "dtype", "kernel"],
]);

/** Warns of the fields that nothing reads. */
export function checkSizes(slot: string, placement: Placement): void {
  checkObject(slot, placement);
  if (Array.isArray(placement)) {
    warn(`${slot} is an array, which has no effect; expected { shape: [${placement.join(", ")}] }`);
    return;
  }
  for (const name of Object.keys(placement)) {
    if (placementFields.has(name)) continue;
    warn(`${slot}.${name} has no effect; sizes are given as shape and strides`);
  }
}

/** Of the settings that the problem spells out and does not read. It throws if it is malformed. */
export function warnOfUnusedSettings(core: Core, problem: object): void {
  for (const message of core.exchange<string[]>(problem, core.exports.plannerWarnings)) {
    warn(message);
  }
}

function checkAll(operands: BoundOperands<Placement>): void {
  checkFields("operands", operands, boundSlots);
  for (const slot of boundSlots) {
    const placement = operands[slot];
    if (placement) checkSizes(slot, placement);
  }
}

function pushBuffer(numbers: number[], name: string, placement: Placement): void {
  const { buffer = 0, bufferBytes = 0, storageUsage = true, offset = 0 } = placement;
  // Another library's tensor may stand for its sizes, and its `size` counts no bytes.
  const size = buffer ? (placement.size ?? -1) : -1;
  if (typeof offset !== "number") refuse(`${name}.offset`, offset, "a number of bytes");
  if (typeof size !== "number") refuse(`${name}.size`, size, "a number of bytes");
  numbers.push(buffer, bufferBytes, storageUsage ? 1 : 0, offset, size);
}

function pushParts(numbers: number[], slot: string, parts: readonly Placement[]): void {
  if (!Array.isArray(parts)) refuse(`${slot}.parts`, parts, "an array");
  numbers.push(parts.length);
  for (const [index, part] of parts.entries()) {
    checkObject(`${slot}[${index}]`, part);
    pushBuffer(numbers, `${slot}[${index}]`, part);
  }
}

function flatten(operands: BoundOperands<Placement>): number[] {
  const numbers: number[] = [];
  for (const slot of boundSlots) {
    const placement = operands[slot];
    if (!placement) continue;
    numbers.push(slots.indexOf(slot));
    pushBuffer(numbers, slot, placement);
    numbers.push(placement.packing ?? 0);
    pushList(numbers, slot, "shape", placement.shape);
    pushList(numbers, slot, "strides", placement.strides);
    if (placement.parts) pushParts(numbers, slot, placement.parts);
    else numbers.push(0);
  }
  return numbers;
}

function readDispatches(reply: NumberReader): Dispatch[] {
  return reply.list(() => {
    const dispatch = {
      shader: reply.number(),
      workgroups: reply.number(),
      bindings: reply.list(() => ({
        slot: reply.name(slots),
        offset: reply.number(),
        size: reply.number(),
      })),
    };
    const part = reply.number();
    return part ? { ...dispatch, part } : dispatch;
  });
}

function readStage(core: Core, reply = core.numbers()): Stage {
  return {
    kernel: core.text(),
    dispatches: readDispatches(reply),
    parameters: reply.numbers(),
    scratchBytes: reply.number(),
    outDType: reply.name(dtypes),
    outShape: reply.numbers(),
    outBytes: reply.number(),
  };
}

type Request = [AnyProblem, DeviceCaps, Options, readonly Failure[], TuningTable];

const stages = new StageCache();
let plannersMade = 0;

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
  /** Unlike the address, it is never used again. */
  readonly #serial = ++plannersMade;

  /** @internal */
  constructor(core: Core, request: Request) {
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
  run(operands: BoundOperands<Placement>): Stage {
    return readStage(
      this.#call((address) => this.#core.exports.plannerRun(address, false), operands),
    );
  }

  /**
   * As `run`, on placements that have been checked. The stage may be shared, and must not be changed.
   *
   * @internal
   */
  runCached(operands: BoundOperands<Placement>, resizable: boolean): BoundStage {
    const numbers = flatten(operands);
    numbers.push(this.#serial, resizable ? 1 : 0);
    return stages.findOrMake(numbers, () => {
      const core = this.#core;
      core.sendNumbers(numbers.slice(0, -2));
      core.check(core.exports.plannerRun(this.#address, resizable));
      const reply = core.numbers();
      return Object.assign(readStage(core, reply), { isLong: reply.number() !== 0 });
    });
  }

  /**
   * As in src/plan/operation_planner.h.
   *
   * @internal
   */
  dispatchesAtAnySize(operands: BoundOperands<Placement>): Dispatch[] {
    return readDispatches(
      this.#call(this.#core.exports.plannerDispatchesAtAnySize, operands).numbers(),
    );
  }

  /** @internal */
  scratchForResizing(): number {
    return this.#call(this.#core.exports.plannerScratchForResizing, {}).numbers().number();
  }

  /** Reads the slot `b` and writes `out`, a buffer of the stage's `outBytes` that the host makes. */
  pack(b: Placement): Stage {
    return readStage(this.#call(this.#core.exports.plannerPack, { b }));
  }

  /**
   * The whole plan for operands in buffers of their own. A varying size that is not given is taken
   * at the largest that can be bound.
   */
  plan(sizes: Operands<Sizes> = {}): Plan {
    return JSON.parse(this.#call(this.#core.exports.plannerPlan, sizes).text());
  }

  /** Every kernel that was considered: the chosen one, the losers by cost, then the rest. */
  explain(sizes: Operands<Sizes> = {}): Verdict[] {
    return JSON.parse(this.#call(this.#core.exports.plannerExplain, sizes).text());
  }

  /**
   * The scratch with which `run` takes its fastest kernel at these sizes, whatever those that are
   * left out turn out to be, and succeeds wherever the operands lie.
   */
  scratchBytes(sizes: Operands<Sizes> = {}): number {
    return this.#call(this.#core.exports.plannerScratchBytes, sizes).numbers().number();
  }

  #call(method: (address: number) => number, operands: BoundOperands<Placement>): Core {
    checkAll(operands);
    this.#core.sendNumbers(flatten(operands));
    this.#core.check(method(this.#address));
    return this.#core;
  }
}

/** Plans a problem for a device that is described by `caps`; by default the least that WebGPU has. */
export async function createPlanner(
  problem: AnyProblem,
  caps: DeviceCaps = {},
  options: Options = {},
  failures: readonly Failure[] = [],
  tuning: TuningTable = emptyTuning,
): Promise<Planner> {
  const request: Request = [
    snapshot("problem", problem),
    snapshot("caps", caps),
    snapshot("options", options),
    snapshot("failures", failures),
    snapshot("tuning", tuning),
  ];
  const core = await sharedCore();
  warnOfUnusedSettings(core, request[0]);
  const planner = new Planner(core, request);
  warnOfFeatures(request[4]);
  return planner;
}
