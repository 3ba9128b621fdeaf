// The least that a caller of the library needs from WebGPU.

export const Usage = { MAP_READ: 1, COPY_SRC: 4, COPY_DST: 8, UNIFORM: 64, STORAGE: 128 };
const MAP_MODE_READ = 1;

export function allocate(device: GPUDevice, size: number, usage = Usage.STORAGE): GPUBuffer {
  return device.createBuffer({ size, usage: usage | Usage.COPY_SRC | Usage.COPY_DST });
}

export function upload(device: GPUDevice, data: ArrayBuffer | ArrayBufferView, usage?: number) {
  const buffer = allocate(device, data.byteLength, usage);
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

export function submitPass<T>(device: GPUDevice, record: (pass: GPUComputePassEncoder) => T): T {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  const result = record(pass);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return result;
}

export async function download(device: GPUDevice, buffer: GPUBuffer): Promise<ArrayBuffer> {
  const { size } = buffer;
  const staging = device.createBuffer({ size, usage: Usage.MAP_READ | Usage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  // Firefox looks for finished work only every 100 ms, and at each submit.
  const isFirefox = /Firefox\//.test(globalThis.navigator?.userAgent ?? "");
  const nudging = isFirefox ? setInterval(() => device.queue.submit([]), 5) : undefined;
  await staging.mapAsync(MAP_MODE_READ).finally(() => clearInterval(nudging));
  const bytes = staging.getMappedRange().slice(0);
  staging.destroy();
  return bytes;
}

/** Throws the first validation error that `body` causes, in preference to what `body` throws. */
export async function validated<T>(device: GPUDevice, body: () => Promise<T>): Promise<T> {
  device.pushErrorScope("validation");
  return body().finally(async () => {
    const error = await device.popErrorScope();
    if (error) throw new Error(`WebGPU refused a call: ${error.message}`);
  });
}
