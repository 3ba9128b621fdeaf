// What stands behind a `BoundOp`: an operation's dispatches on the caller's buffers.
import { checkFields, checkObject, refuse } from "./error.js";
import { Usage } from "./gpu.js";
import {
  type BufferView,
  isBuffer,
  isList,
  type Placed,
  partsOf,
  placementOf,
} from "./operands.js";
import type { Lease } from "./parameter_pool.js";
import type { Pipeline } from "./pipeline.js";
import type { Dispatch, Placement, Sizes, Stage } from "./plan.js";
import { checkSizes, type Planner } from "./planner.js";
import type { Pools } from "./pools.js";
import { type BoundOperands, boundSlots, type Operands } from "./problem.js";
import {
  type Command,
  commandOf,
  createBuffer,
  createGroup,
  record,
  type SlotBuffers,
} from "./stage.js";

export interface Compiled {
  planner: Planner;
  /** One for each of its shaders. */
  pipelines: readonly Pipeline[];
}

/** A bind group, and a dispatch that it serves. */
interface Group {
  dispatch: Dispatch;
  bindGroup: GPUBindGroup;
}

/** For dispatches of one part of b. The first binding is that of the parameters, whose offset is dynamic. */
function canShareGroup(x: Dispatch, y: Dispatch): boolean {
  return (
    x.shader === y.shader &&
    x.bindings.every(({ slot, offset, size }, i) => {
      const other = y.bindings[i];
      return i === 0 || (slot === other?.slot && offset === other.offset && size === other.size);
    })
  );
}

/** `place` numbers the caller's buffers from 1 up. */
const SCRATCH_ID = -1;

/** The garbage collector gives back the parameters of what was never destroyed. */
const dropped = new FinalizationRegistry<{ lease?: Lease }>(({ lease }) => lease?.release());

export class Binding {
  readonly label: string;
  stage: Stage;
  readonly #pools: Pools;
  readonly #compiled: Compiled;
  readonly #buffers: SlotBuffers;
  #scratch: "given" | "shared" | "own" = "given";
  /** Apart from this object, so that the registry can hold it. */
  readonly #held: { lease?: Lease } = {};
  #commands: Command[] = [];

  // These are for resizing.
  readonly #placements: BoundOperands<Placement>;
  /** On the page of the lease, and by b's part, of which there may be thousands. */
  #prepared: Group[][] = [];

  constructor(pools: Pools, compiled: Compiled, label: string, placed: Placed, resizable: boolean) {
    this.label = label;
    this.#pools = pools;
    this.#compiled = compiled;
    this.#buffers = placed.buffers;
    this.#placements = placed.placements;
    const { planner } = compiled;
    const lacksScratch = !placed.buffers.scratch;
    if (resizable && lacksScratch) this.#findScratch(planner.scratchForResizing(), true);
    const toPrepare = resizable ? planner.dispatchesAtAnySize(this.#placements) : [];
    const stage = planner.runCached(this.#placements, resizable);
    // The dispatches of a long stage cannot go in together, so its scratch is its own.
    if (!resizable && lacksScratch) this.#findScratch(stage.scratchBytes, !stage.isLong);
    this.stage = stage;
    this.#setStage(stage, toPrepare);
    dropped.register(this, this.#held, this);
  }

  /** Changes nothing if it throws. */
  resize(sizes: Operands<Sizes>): void {
    this.#pools.throwIfDestroyed();
    this.#pools.gpu.throwIfLost();
    checkFields("sizes", sizes, boundSlots);
    for (const slot of boundSlots) {
      const given = (sizes as BoundOperands<Sizes>)[slot];
      if (given) {
        this.#checkUnmoved(slot, given);
        // The planner refuses the sizes of an operand that the problem lacks.
        this.#placements[slot] ??= {};
      }
      const placement = this.#placements[slot];
      if (!placement) continue;
      placement.shape = given?.shape;
      placement.strides = given?.strides;
    }
    this.#setStage(this.#compiled.planner.runCached(this.#placements, true));
  }

  encode(pass: GPUComputePassEncoder, index?: number): void {
    this.#pools.throwIfDestroyed();
    (this.#held.lease as Lease).isRecorded = true;
    if (index === undefined) {
      for (const command of this.#commands) record(pass, command);
    } else if (this.#commands[index] && !this.#joinsPrevious(index)) {
      let next = index;
      do record(pass, this.#commands[next] as Command);
      while (this.#joinsPrevious(++next));
    }
  }

  /** Call it once, after all that it has recorded has been submitted. */
  destroy(): void {
    const lease = this.#held.lease as Lease;
    dropped.unregister(this);
    lease.isRecorded = false;
    lease.release();
    if (this.#scratch === "own") this.#buffers.scratch?.destroy();
  }

  /** Dispatches that hand on a temporary go in together, or another operation could overwrite it. */
  #joinsPrevious(index: number): boolean {
    if (this.#scratch !== "shared" || index === 0 || index >= this.#commands.length) return false;
    return this.stage.dispatches[index - 1]?.bindings.at(-1)?.slot !== "out";
  }

  /** An operand as it was given to `bind` may stand for its sizes. */
  #checkUnmoved(slot: (typeof boundSlots)[number], given: Sizes): void {
    checkObject(slot, given);
    if (slot === "b" && this.#buffers.parts && isList(given)) {
      this.#checkPartsUnmoved(partsOf(given));
      return;
    }
    const view: Partial<BufferView> = isBuffer(given) ? { buffer: given } : given;
    checkSizes(slot, view as Sizes);
    const bound = { offset: this.#placements[slot]?.offset ?? 0, buffer: this.#buffers[slot] };
    for (const field of ["buffer", "offset"] as const) {
      if (view[field] === undefined || view[field] === bound[field]) continue;
      refuse(
        `${slot}.${field}`,
        view[field],
        "the one that is bound, as resize changes only sizes",
      );
    }
    if (slot === "length" && view.shape)
      refuse("length.shape", view.shape, "the length in its buffer");
  }

  #checkPartsUnmoved(given: readonly BufferView[]): void {
    const bound = this.#placements.b?.parts ?? [];
    const isUnmoved = ({ buffer, offset = 0 }: BufferView, index: number) =>
      buffer === this.#buffers.parts?.[index] && offset === (bound[index]?.offset ?? 0);
    if (given.length === bound.length && given.every(isUnmoved)) return;
    refuse("b", given, "the buffers that are bound, as resize changes only sizes");
  }

  #findScratch(bytes: number, isShared: boolean): void {
    if (bytes === 0) return;
    const pools = this.#pools;
    const buffer = isShared
      ? pools.scratch(bytes)
      : createBuffer(pools.gpu.device, "scratch", bytes, Usage.STORAGE);
    this.#scratch = isShared ? "shared" : "own";
    this.#buffers.scratch = buffer;
    this.#placements.scratch = placementOf({ buffer }, SCRATCH_ID);
  }

  #setStage(stage: Stage, toPrepare?: Dispatch[]): void {
    const before = this.#held.lease;
    const lease = this.#pools.parameters.place(stage.parameters);
    this.#held.lease = lease;
    before?.release();
    if (lease.page !== before?.page) {
      this.#buffers.parameters = lease.page.buffer;
      const dispatches = toPrepare ?? this.#prepared.flat().map(({ dispatch }) => dispatch);
      this.#prepared = [];
      for (const dispatch of dispatches) {
        const part = dispatch.part ?? 0;
        this.#prepared[part] ??= [];
        this.#prepared[part].push({ dispatch, bindGroup: this.#groupFor(dispatch) });
      }
    }
    this.stage = stage;
    this.#commands = stage.dispatches.map((dispatch) =>
      commandOf(dispatch, this.#pipelineOf(dispatch), this.#groupFor(dispatch), lease.offset),
    );
  }

  #pipelineOf({ shader }: Dispatch): Pipeline {
    return this.#compiled.pipelines[shader] as Pipeline;
  }

  /** A prepared one that serves the dispatch, or else a new one. */
  #groupFor(dispatch: Dispatch): GPUBindGroup {
    const groups = this.#prepared[dispatch.part ?? 0];
    const known = groups?.find((group) => canShareGroup(group.dispatch, dispatch));
    if (known) return known.bindGroup;
    const { device } = this.#pools.gpu;
    return createGroup(device, dispatch, this.#pipelineOf(dispatch), this.#buffers, this.label);
  }
}
