import { Binding, type Compiled } from "./binding.js";
import { BoundOp, ResizableOp } from "./bound_op.js";
import { labelled, refuseDestroyed } from "./error.js";
import { Usage } from "./gpu.js";
import {
  type BindOperands,
  type BufferView,
  isBuffer,
  type PackedWeights,
  place,
} from "./operands.js";
import type { Plan, Sizes, Verdict } from "./plan.js";
import type { Planner } from "./planner.js";
import type { Pools } from "./pools.js";
import type { Operands } from "./problem.js";
import { bindStage, createBuffer } from "./stage.js";

/** The kernels that an operation moves on to, once they have compiled. */
export interface Background {
  /** Their plan, as it stands before any has failed. */
  planner: Planner;
  compiled: Promise<Compiled>;
}

/** A problem with its shaders compiled. */
export class Op {
  /** As in its options. */
  readonly label: string;
  /**
   * After `lazy` or `compileSync`: settles when the background has ended, so that every later bind
   * at one size takes the same kernel. If it rejects, the operation goes on with its first kernels.
   */
  readonly ready: Promise<void>;
  readonly #pools: Pools;
  #compiled: Compiled | undefined;
  #nextPlanner: Planner | undefined;

  /** @internal */
  constructor(pools: Pools, compiled: Compiled, label = "", background?: Background) {
    this.label = label;
    this.#pools = pools;
    this.#compiled = compiled;
    this.#nextPlanner = background?.planner;
    this.ready = background ? this.#moveOn(background) : Promise.resolve();
    // Nobody need wait for it.
    this.ready.catch(() => {});
  }

  get planner(): Planner {
    return this.#use(({ planner }) => planner);
  }

  /**
   * Checks the operands and fixes the sizes. It is cheap, and never compiles. Its parameters come
   * from the context's pool, and so does its scratch unless you give one. If the pool must grow and
   * cannot, WebGPU tells your error scope or handler, as it does for a buffer of your own.
   */
  bind(operands: BindOperands): BoundOp {
    return new BoundOp(this.#bind(operands, false));
  }

  /**
   * As `bind`, and makes the bind groups of every size that these buffers can hold. A scratch must
   * have `scratchBytes()` of no arguments.
   */
  bindResizable(operands: BindOperands): ResizableOp {
    return new ResizableOp(this.#bind(operands, true));
  }

  /**
   * For a problem with `constantB`: records the packing of b. Once the pass is submitted, b's
   * buffer may be destroyed.
   */
  pack(pass: GPUComputePassEncoder, b: GPUBuffer | BufferView): PackedWeights {
    return this.#use(({ planner, pipelines }) => {
      const { gpu } = this.#pools;
      gpu.throwIfLost();
      const { placements, buffers } = place({ b });
      const stage = planner.pack(placements.b ?? {});
      buffers.out = createBuffer(gpu.device, "packed weights", stage.outBytes, Usage.STORAGE);
      bindStage(gpu.device, stage, pipelines, buffers).encode(pass);
      return { buffer: buffers.out, packing: planner.packing };
    });
  }

  /**
   * The scratch that `bind` needs. Give it what you will give `bind`, or only the sizes. Whatever
   * is left out, the answer is enough for; with no argument it never costs any size speed.
   */
  scratchBytes(operands: BindOperands | Operands<Sizes> = {}): number {
    const { out } = operands;
    const isPlaced = out && (isBuffer(out) || "buffer" in out);
    const bytesFor = (planner: Planner) =>
      isPlaced
        ? planner.run(place(operands as BindOperands).placements).scratchBytes
        : planner.scratchBytes(operands as Operands<Sizes>);
    // The answer must also hold for the kernels that are still to come.
    const next = this.#nextPlanner;
    return this.#use(({ planner }) => Math.max(bytesFor(planner), next ? bytesFor(next) : 0));
  }

  /** Every kernel that was considered, and why it lost, does not apply or did not compile. */
  explain(sizes: Operands<Sizes> = {}): Verdict[] {
    return this.#use(({ planner }) => planner.explain(sizes));
  }

  /** The shaders and dispatches at these sizes, as data that any WebGPU host can run. */
  plan(sizes: Operands<Sizes> = {}): Plan {
    return this.#use(({ planner }) => planner.plan(sizes));
  }

  /** Lets go of its planner and pipelines. What it has bound goes on working. */
  destroy(): void {
    this.#compiled = this.#nextPlanner = undefined;
  }

  [Symbol.dispose](): void {
    this.destroy();
  }

  async #moveOn(background: Background): Promise<void> {
    try {
      const compiled = await background.compiled;
      this.#compiled &&= compiled;
    } catch (error) {
      throw labelled(this.label, error);
    } finally {
      this.#nextPlanner = undefined;
    }
  }

  #bind(operands: BindOperands, resizable: boolean): Binding {
    return this.#use((compiled) => {
      this.#pools.gpu.throwIfLost();
      return new Binding(this.#pools, compiled, this.label, place(operands), resizable);
    });
  }

  #use<T>(body: (compiled: Compiled) => T): T {
    try {
      this.#pools.throwIfDestroyed();
      return body(this.#compiled ?? refuseDestroyed("this Op"));
    } catch (error) {
      throw labelled(this.label, error);
    }
  }
}
