import { checkFields, refuse } from "./error.js";
import { type Gpu, Usage } from "./gpu.js";
import type { Placement, Plan, Sizes, Stage, Verdict } from "./plan.js";
import type { Planner } from "./planner.js";
import { type DType, type Operands, operandSlots, type Shape, type Slot } from "./problem.js";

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

export interface Pipeline {
  pipeline: GPUComputePipeline;
  layout: GPUBindGroupLayout;
}

interface Command {
  pipeline: GPUComputePipeline;
  bindGroup: GPUBindGroup;
  workgroups: number;
}

type Buffers = { [S in Slot]?: GPUBuffer };

const viewFields = ["buffer", "offset", "shape", "strides", "packing"];

function isBuffer(value: unknown): value is GPUBuffer {
  return typeof (value as GPUBuffer | undefined)?.mapAsync === "function";
}

/** Splits the operands into what the planner needs to know and the buffers themselves. */
function place(operands: Operands<Operand>): { placements: Operands<Placement>; buffers: Buffers } {
  checkFields("operands", operands, operandSlots);
  const placements: Operands<Placement> = {};
  const buffers: Buffers = {};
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

function record(pass: GPUComputePassEncoder, { pipeline, bindGroup, workgroups }: Command): void {
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, bindGroup);
  pass.dispatchWorkgroups(workgroups);
}

/** An operation at one size on particular buffers. Immutable: any number can share a submit. */
export class BoundOp {
  /** Begins with the name of the family that runs. */
  readonly kernel: string;
  readonly outShape: Shape;
  readonly outDType: DType;
  /** A long product has several dispatches, each of which stays under a GPU's watchdog. */
  readonly dispatchCount: number;
  readonly #commands: Command[];
  readonly #owned: GPUBuffer[];

  /** @internal */
  constructor(stage: Stage, commands: Command[], owned: GPUBuffer[]) {
    this.kernel = stage.kernel;
    this.outShape = stage.outShape;
    this.outDType = stage.outDType;
    this.dispatchCount = commands.length;
    this.#commands = commands;
    this.#owned = owned;
  }

  /**
   * Sets the pass's pipeline and bind group 0, and dispatches. Allocates and compiles nothing.
   *
   * @param dispatch Only this one, so that they can be submitted one by one, in order. An index
   * past the end encodes nothing.
   */
  encode(pass: GPUComputePassEncoder, dispatch?: number): void {
    if (dispatch === undefined) {
      for (const command of this.#commands) record(pass, command);
    } else if (this.#commands[dispatch]) {
      record(pass, this.#commands[dispatch]);
    }
  }

  /**
   * Frees what `bind` allocated without waiting for the garbage collector. Call it after the last
   * submit that holds this operation. The caller's buffers are left alone.
   */
  destroy(): void {
    for (const buffer of this.#owned) buffer.destroy();
  }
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
    return this.#bindStage(this.planner.run(placements), buffers);
  }

  /**
   * For a problem with `constantB`: records the packing of b. Once the pass is submitted, b's
   * buffer may be destroyed.
   */
  pack(pass: GPUComputePassEncoder, b: GPUBuffer | BufferView): PackedWeights {
    this.#gpu.throwIfLost();
    const { placements, buffers } = place({ b });
    const stage = this.planner.pack(placements.b ?? {});
    buffers.out = this.#createBuffer("packed weights", stage.outBytes, Usage.STORAGE);
    this.#bindStage(stage, buffers).encode(pass);
    return { buffer: buffers.out, packing: this.planner.packing };
  }

  /**
   * The scratch that `bind` needs. Give it what you will give `bind`, as where the operands lie can
   * change how the work is cut; or only their sizes, of which any left out is taken at its largest.
   * What the largest need serves all others too, though some would be faster with more.
   */
  scratchBytes(operands: Operands<Operand> | Operands<Sizes> = {}): number {
    const { out } = operands;
    const isPlaced = out && (isBuffer(out) || "buffer" in out);
    const stage = isPlaced
      ? this.planner.run(place(operands as Operands<Operand>).placements)
      : this.planner.measure(operands as Operands<Sizes>);
    return stage.scratchBytes;
  }

  /** Every kernel that was considered, and why it lost, does not apply or did not compile. */
  explain(sizes: Operands<Sizes> = {}): Verdict[] {
    return this.planner.explain(sizes);
  }

  /** The shaders and dispatches at these sizes, as data that any WebGPU host can run. */
  plan(sizes: Operands<Sizes> = {}): Plan {
    return this.planner.plan(sizes);
  }

  #createBuffer(name: string, size: number, usage: number): GPUBuffer {
    return this.#gpu.device.createBuffer({ label: `wgemm ${name}`, size: size || 4, usage });
  }

  #bindStage(stage: Stage, buffers: Buffers): BoundOp {
    const { device } = this.#gpu;
    const owned: GPUBuffer[] = [];
    if (stage.parameters.length > 0) {
      const words = new Uint32Array(stage.parameters);
      const usage = Usage.UNIFORM | Usage.STORAGE | Usage.COPY_DST;
      buffers.parameters = this.#createBuffer("parameters", words.byteLength, usage);
      device.queue.writeBuffer(buffers.parameters, 0, words);
      owned.push(buffers.parameters);
    }
    if (stage.scratchBytes > 0 && !buffers.scratch) {
      buffers.scratch = this.#createBuffer("scratch", stage.scratchBytes, Usage.STORAGE);
      owned.push(buffers.scratch);
    }
    const commands = stage.dispatches.map(({ shader, workgroups, bindings }) => {
      const { pipeline, layout } = this.#pipelines[shader] as Pipeline;
      const entries = bindings.map(({ slot, offset, size }, binding) => ({
        binding,
        resource: { buffer: buffers[slot] as GPUBuffer, offset, size },
      }));
      return { pipeline, bindGroup: device.createBindGroup({ layout, entries }), workgroups };
    });
    return new BoundOp(stage, commands, owned);
  }
}
