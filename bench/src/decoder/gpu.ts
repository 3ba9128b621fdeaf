// Small things that WebGPU leaves to its user.

/** Node has no global `GPUBufferUsage` or `GPUMapMode`. */
const Usage = { MAP_READ: 1, COPY_SRC: 4, COPY_DST: 8, STORAGE: 128 };
const MAP_READ = 1;

/** One of wgemm's bound operations, or a dispatch of the decoder's own. */
export interface Command {
  /** wgemm's have these. */
  readonly kernel?: string;
  readonly dispatchCount?: number;
  encode(pass: GPUComputePassEncoder): void;
  destroy?(): void;
}

export function createStorage(device: GPUDevice, label: string, size: number): GPUBuffer {
  const usage = Usage.STORAGE | Usage.COPY_SRC | Usage.COPY_DST;
  return device.createBuffer({ label, size, usage });
}

export function upload(device: GPUDevice, label: string, data: ArrayBufferView<ArrayBuffer>) {
  const buffer = createStorage(device, label, data.byteLength);
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

export function createStaging(device: GPUDevice, size: number): GPUBuffer {
  return device.createBuffer({ label: "staging", size, usage: Usage.MAP_READ | Usage.COPY_DST });
}

export async function readStaging(staging: GPUBuffer, size: number): Promise<ArrayBuffer> {
  await staging.mapAsync(MAP_READ, 0, size);
  const bytes = staging.getMappedRange(0, size).slice(0);
  staging.unmap();
  return bytes;
}

export async function download(device: GPUDevice, source: GPUBuffer): Promise<ArrayBuffer> {
  const staging = createStaging(device, source.size);
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(source, 0, staging, 0, source.size);
  device.queue.submit([encoder.finish()]);
  return readStaging(staging, source.size).finally(() => staging.destroy());
}
