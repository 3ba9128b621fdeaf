// The plain WebGPU that the decoder needs beside wgemm.

// Node has no GPUBufferUsage unless a program installs it.
const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [1, 4, 8, 128];

export function allocate(device: GPUDevice, label: string, size: number): GPUBuffer {
  // wgemm cuts its own work at the limit on a binding, but nothing can exceed this one.
  const limit = device.limits.maxBufferSize;
  if (size > limit) throw new Error(`${label} needs ${size} bytes; maxBufferSize is ${limit}`);
  return device.createBuffer({ label, size, usage: STORAGE | COPY_SRC | COPY_DST });
}

export function upload(
  device: GPUDevice,
  label: string,
  data: Float32Array<ArrayBuffer>,
): GPUBuffer {
  const buffer = allocate(device, label, data.byteLength);
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

export function submit<T>(device: GPUDevice, record: (pass: GPUComputePassEncoder) => T): T {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  const result = record(pass);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return result;
}

export async function readBack(device: GPUDevice, buffer: GPUBuffer): Promise<Float32Array> {
  const staging = device.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(MAP_READ);
  const values = new Float32Array(staging.getMappedRange().slice(0));
  staging.destroy();
  return values;
}

/** Throws WebGPU's errors, which it would otherwise only log. */
export async function checked<T>(device: GPUDevice, work: () => Promise<T>): Promise<T> {
  device.pushErrorScope("validation");
  device.pushErrorScope("out-of-memory");
  const result = work();
  await Promise.allSettled([result]);
  const [memory, validation] = await Promise.all([device.popErrorScope(), device.popErrorScope()]);
  if (memory) throw new Error(`the GPU has too little memory for this model: ${memory.message}`);
  if (validation) throw new Error(`WebGPU refused a call: ${validation.message}`);
  return result;
}

/** Records one part of the model for this many tokens. */
export type Step = (pass: GPUComputePassEncoder, tokens: number) => void;

/** Compiles a shader that takes a workgroup for each token. The result binds it to its buffers. */
export async function compileShader(
  device: GPUDevice,
  code: string,
  constants: Record<string, number>,
): Promise<(...buffers: GPUBuffer[]) => Step> {
  const compute = { module: device.createShaderModule({ code }), constants };
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute });
  return (...buffers) => {
    const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
    const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    return (pass, tokens) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(tokens);
    };
  };
}
