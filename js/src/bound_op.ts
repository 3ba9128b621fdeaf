// A stage on particular buffers: its bind groups, and their encoding.
import { Usage } from "./gpu.js";
import type { Stage } from "./plan.js";
import type { DType, Shape, Slot } from "./problem.js";

export interface Pipeline {
  pipeline: GPUComputePipeline;
  layout: GPUBindGroupLayout;
}

interface Command {
  pipeline: GPUComputePipeline;
  bindGroup: GPUBindGroup;
  workgroups: number;
}

export type SlotBuffers = { [S in Slot]?: GPUBuffer };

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

export function createBuffer(device: GPUDevice, name: string, size: number, usage: number) {
  return device.createBuffer({ label: `wgemm ${name}`, size: size || 4, usage });
}

/** Adds the parameters to `buffers`, and scratch if it is needed and not there. */
export function bindStage(
  device: GPUDevice,
  stage: Stage,
  pipelines: readonly Pipeline[],
  buffers: SlotBuffers,
): BoundOp {
  const owned: GPUBuffer[] = [];
  if (stage.parameters.length > 0) {
    const words = new Uint32Array(stage.parameters);
    const usage = Usage.UNIFORM | Usage.STORAGE | Usage.COPY_DST;
    buffers.parameters = createBuffer(device, "parameters", words.byteLength, usage);
    device.queue.writeBuffer(buffers.parameters, 0, words);
    owned.push(buffers.parameters);
  }
  if (stage.scratchBytes > 0 && !buffers.scratch) {
    buffers.scratch = createBuffer(device, "scratch", stage.scratchBytes, Usage.STORAGE);
    owned.push(buffers.scratch);
  }
  const commands = stage.dispatches.map(({ shader, workgroups, bindings }) => {
    const { pipeline, layout } = pipelines[shader] as Pipeline;
    const entries = bindings.map(({ slot, offset, size }, binding) => ({
      binding,
      resource: { buffer: buffers[slot] as GPUBuffer, offset, size },
    }));
    return { pipeline, bindGroup: device.createBindGroup({ layout, entries }), workgroups };
  });
  return new BoundOp(stage, commands, owned);
}
