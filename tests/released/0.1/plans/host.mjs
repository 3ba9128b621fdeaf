// A host for plans of version 1. It knows the plan format and WebGPU, and nothing else of wgemm.
import { create, globals } from "webgpu";

const { GPUBufferUsage: Usage, GPUMapMode, GPUShaderStage } = globals;
const slots = ["a", "b", "scales", "zeroPoints", "bias", "addend", "out", "scratch"];

// Dawn for Node crashes if this is collected.
globalThis.gpu = create([]);

/** It has WebGPU's default limits, and no optional feature. */
export async function openDevice() {
  return (await globalThis.gpu.requestAdapter()).requestDevice();
}

function makeBuffer(device, size, usage = 0) {
  return device.createBuffer({
    size,
    usage: usage | Usage.STORAGE | Usage.COPY_SRC | Usage.COPY_DST,
  });
}

function makePipeline(device, { source, label, bindings }) {
  const visibility = GPUShaderStage.COMPUTE;
  const entries = bindings.map((type, binding) => ({ binding, visibility, buffer: { type } }));
  const groupLayout = device.createBindGroupLayout({ entries });
  const pipeline = device.createComputePipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: [groupLayout] }),
    compute: { module: device.createShaderModule({ code: source, label }), entryPoint: "main" },
  });
  return { pipeline, groupLayout };
}

function encodeStage(device, encoder, stage, pipelines, operands) {
  const words = new Uint32Array(stage.parameters);
  const parameters = makeBuffer(device, words.byteLength, Usage.UNIFORM);
  device.queue.writeBuffer(parameters, 0, words);
  const buffers = { ...operands, parameters };
  for (const { shader, workgroups, bindings } of stage.dispatches) {
    const entries = bindings.map(({ slot, offset, size }, binding) => {
      if (!buffers[slot]) throw new Error(`the slot ${slot} has no buffer`);
      return { binding, resource: { buffer: buffers[slot], offset, size } };
    });
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipelines[shader].pipeline);
    pass.setBindGroup(
      0,
      device.createBindGroup({ layout: pipelines[shader].groupLayout, entries }),
    );
    pass.dispatchWorkgroups(workgroups);
    pass.end();
  }
}

/**
 * Gives the output's bytes. `inputs` has a typed array for each slot, in whole words, and `sharing`
 * has the alignment of each input that lies in the output's buffer.
 */
export async function runPlan(device, plan, inputs, sharing = {}) {
  if (plan.version !== 1) throw new Error(`the plan has version ${plan.version}; expected 1`);
  device.pushErrorScope("validation");
  const pipelines = plan.shaders.map((shader) => makePipeline(device, shader));

  const buffers = {};
  for (const slot of slots) {
    const size = plan.bufferBytes[slot];
    if (size > 0 && !sharing[slot]) buffers[slot] = makeBuffer(device, size);
  }
  let end = plan.run.outBytes;
  for (const slot of slots.filter((slot) => inputs[slot])) {
    let offset = 0;
    if (sharing[slot]) {
      buffers[slot] = buffers.out;
      offset = Math.ceil(end / sharing[slot]) * sharing[slot];
      end = offset + inputs[slot].byteLength;
    }
    device.queue.writeBuffer(buffers[slot], offset, inputs[slot]);
  }

  const encoder = device.createCommandEncoder();
  if (plan.pack.dispatches.length > 0) {
    const packed = makeBuffer(device, plan.pack.outBytes);
    encodeStage(device, encoder, plan.pack, pipelines, { ...buffers, out: packed });
    buffers.b = packed;
  }
  encodeStage(device, encoder, plan.run, pipelines, buffers);

  const size = plan.run.outBytes;
  const staging = device.createBuffer({ size, usage: Usage.MAP_READ | Usage.COPY_DST });
  encoder.copyBufferToBuffer(buffers.out, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  await staging.mapAsync(GPUMapMode.READ);
  return staging.getMappedRange().slice(0);
}
