import {
  type BoundOp,
  bindStage,
  createBuffer,
  type Pipeline,
  type SlotBuffers,
} from "./bound_op.js";
import { checkFields, fieldsOf, refuse } from "./error.js";
import { type Gpu, Usage } from "./gpu.js";
import type { Placement, Plan, Sizes, Verdict } from "./plan.js";
import type { Planner } from "./planner.js";
import { type Operands, operandSlots } from "./problem.js";

/** An operand on the device. Its buffer needs STORAGE usage. */
export interface BufferView extends Sizes {
  buffer: GPUBuffer;
  /** In bytes. */
  offset?: number | undefined;
}

/** Constant weights in the layout that the kernels read fastest. Pass them to `bind` as b. */
export interface PackedWeights {
  /** Yours to destroy, once no operation that is bound to it will be submitted again. */
  readonly buffer: GPUBuffer;
  /** Names the layout. Any operation whose planner has the same `packing` can take them. */
  readonly packing: number;
}

/** A bare buffer stands for `{ buffer }`. */
export type Operand = GPUBuffer | BufferView | PackedWeights;

const viewFields = fieldsOf<BufferView & PackedWeights>({
  buffer: 0,
  offset: 0,
  shape: 0,
  strides: 0,
  packing: 0,
});

function isBuffer(value: unknown): value is GPUBuffer {
  return typeof (value as GPUBuffer | undefined)?.mapAsync === "function";
}

/** Splits the operands into what the planner needs to know and the buffers themselves. */
function place(operands: Operands<Operand>): {
  placements: Operands<Placement>;
  buffers: SlotBuffers;
} {
  checkFields("operands", operands, operandSlots);
  const placements: Operands<Placement> = {};
  const buffers: SlotBuffers = {};
  const seen: GPUBuffer[] = [];
  for (const slot of operandSlots) {
    const operand = operands[slot];
    if (!operand) continue;
    const view: BufferView & Partial<PackedWeights> = isBuffer(operand)
      ? { buffer: operand }
      : operand;
    const { buffer, offset, shape, strides, packing } = view;
    if (!isBuffer(buffer)) refuse(slot, operand, "a GPUBuffer, or { buffer } with one");
    checkFields(slot, view, viewFields);
    buffers[slot] = buffer;
    seen.push(buffer);
    placements[slot] = {
      buffer: seen.indexOf(buffer) + 1,
      bufferBytes: buffer.size,
      storageUsage: (buffer.usage & Usage.STORAGE) !== 0,
      offset,
      shape,
      strides,
      packing,
    };
  }
  return { placements, buffers };
}

/** A problem with all of its shaders compiled. */
export class Op {
  readonly planner: Planner;
  readonly #gpu: Gpu;
  readonly #pipelines: readonly Pipeline[];

  /** @internal */
  constructor(gpu: Gpu, planner: Planner, pipelines: readonly Pipeline[]) {
    this.planner = planner;
    this.#gpu = gpu;
    this.#pipelines = pipelines;
  }

  /**
   * Checks the operands and fixes the sizes. It is cheap, and never compiles. Without
   * `operands.scratch` it allocates what it needs; if that fails, WebGPU tells your error scope or
   * handler, as it does for a buffer of your own.
   */
  bind(operands: Operands<Operand>): BoundOp {
    this.#gpu.throwIfLost();
    const { placements, buffers } = place(operands);
    return bindStage(this.#gpu.device, this.planner.run(placements), this.#pipelines, buffers);
  }

  /**
   * For a problem with `constantB`: records the packing of b. Once the pass is submitted, b's
   * buffer may be destroyed.
   */
  pack(pass: GPUComputePassEncoder, b: GPUBuffer | BufferView): PackedWeights {
    this.#gpu.throwIfLost();
    const { device } = this.#gpu;
    const { placements, buffers } = place({ b });
    const stage = this.planner.pack(placements.b ?? {});
    buffers.out = createBuffer(device, "packed weights", stage.outBytes, Usage.STORAGE);
    bindStage(device, stage, this.#pipelines, buffers).encode(pass);
    return { buffer: buffers.out, packing: this.planner.packing };
  }

  /**
   * The scratch that `bind` needs. Give it what you will give `bind`, or only the sizes. Whatever
   * is left out, the answer is enough for, though some sizes would be faster with more.
   */
  scratchBytes(operands: Operands<Operand> | Operands<Sizes> = {}): number {
    const { out } = operands;
    const isPlaced = out && (isBuffer(out) || "buffer" in out);
    if (isPlaced)
      return this.planner.run(place(operands as Operands<Operand>).placements).scratchBytes;
    return this.planner.scratchBytes(operands as Operands<Sizes>);
  }

  /** Every kernel that was considered, and why it lost, does not apply or did not compile. */
  explain(sizes: Operands<Sizes> = {}): Verdict[] {
    return this.planner.explain(sizes);
  }

  /** The shaders and dispatches at these sizes, as data that any WebGPU host can run. */
  plan(sizes: Operands<Sizes> = {}): Plan {
    return this.planner.plan(sizes);
  }
}
