// The dispatches of a plan, bound to buffers.
import { Usage } from "./gpu.js";
import type { Pipeline } from "./pipeline.js";
import type { Binding, Dispatch, Stage } from "./plan.js";
import type { Slot } from "./problem.js";

export type SlotBuffers = { [S in Slot]?: GPUBuffer } & {
  /** In the place of b, if that has several buffers. */
  parts?: readonly GPUBuffer[];
};

/** Empty inputs are bound to the parameters too, as storage. */
export const PARAMETER_USAGE = Usage.UNIFORM | Usage.STORAGE | Usage.COPY_DST;

export interface Command {
  pipeline: GPUComputePipeline;
  bindGroup: GPUBindGroup;
  /** That of the parameters, which are binding 0. */
  dynamicOffsets: [number];
  workgroups: number;
}

/** `parametersAt` is where the stage's parameters begin in their buffer. */
export function commandOf(
  { workgroups, bindings }: Dispatch,
  { pipeline }: Pipeline,
  bindGroup: GPUBindGroup,
  parametersAt: number,
): Command {
  const offset = parametersAt + (bindings[0] as Binding).offset;
  return { pipeline, bindGroup, dynamicOffsets: [offset], workgroups };
}

export function record(pass: GPUComputePassEncoder, command: Command): void {
  pass.setPipeline(command.pipeline);
  pass.setBindGroup(0, command.bindGroup, command.dynamicOffsets);
  pass.dispatchWorkgroups(command.workgroups);
}

export function createBuffer(device: GPUDevice, name: string, size: number, usage: number) {
  return device.createBuffer({ label: `wgemm ${name}`, size: size || 4, usage });
}

export function createGroup(
  device: GPUDevice,
  { bindings, part = 0 }: Dispatch,
  { layout }: Pipeline,
  buffers: SlotBuffers,
  label = "",
): GPUBindGroup {
  const b = buffers.parts ? buffers.parts[part] : buffers.b;
  const entries = bindings.map(({ slot, offset, size }, binding) => {
    const buffer = (slot === "b" ? b : buffers[slot]) as GPUBuffer;
    return { binding, resource: { buffer, offset: binding === 0 ? 0 : offset, size } };
  });
  return device.createBindGroup(label ? { label, layout, entries } : { layout, entries });
}

export interface Encodable {
  readonly dispatchCount: number;
  encode(pass: GPUComputePassEncoder, dispatch?: number): void;
  destroy(): void;
}

/**
 * For a stage that runs once: its parameters get a buffer of their own, and so does its scratch if
 * `buffers` has none.
 */
export function bindStage(
  device: GPUDevice,
  stage: Stage,
  pipelines: readonly Pipeline[],
  buffers: SlotBuffers,
): Encodable {
  const words = new Uint32Array(stage.parameters);
  const parameters = createBuffer(device, "parameters", words.byteLength, PARAMETER_USAGE);
  device.queue.writeBuffer(parameters, 0, words);
  const owned: { [S in Slot]?: GPUBuffer } = { parameters };
  if (stage.scratchBytes > 0 && !buffers.scratch) {
    owned.scratch = createBuffer(device, "scratch", stage.scratchBytes, Usage.STORAGE);
  }
  const commands = stage.dispatches.map((dispatch) => {
    const pipeline = pipelines[dispatch.shader] as Pipeline;
    const group = createGroup(device, dispatch, pipeline, { ...buffers, ...owned });
    return commandOf(dispatch, pipeline, group, 0);
  });
  return {
    dispatchCount: commands.length,
    encode(pass, index) {
      const chosen = index === undefined ? commands : commands.slice(index, index + 1);
      for (const command of chosen) record(pass, command);
    },
    destroy() {
      for (const buffer of Object.values(owned)) buffer.destroy();
    },
  };
}
