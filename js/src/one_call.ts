// One call on host memory: upload, run, wait and read back.
import type { HostResult } from "./call_options.js";
import { WgemmError } from "./error.js";
import { type Gpu, MAP_MODE_READ, Usage } from "./gpu.js";
import type { BufferView, Op } from "./op.js";
import { type Operands, operandSlots } from "./problem.js";
import { bytesOf, elementCount, type HostTensor, type TensorData, viewAs } from "./tensor.js";

/** The buffers of one call, which are destroyed together. */
class Buffers {
  readonly #device: GPUDevice;
  readonly #all: { destroy(): void }[] = [];

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  keep<T extends { destroy(): void }>(resource: T): T {
    this.#all.push(resource);
    return resource;
  }

  create(name: string, bytes: number, usage: number, mappedAtCreation = false): GPUBuffer {
    const size = Math.max(4, Math.ceil(bytes / 4) * 4);
    const label = `wgemm ${name}`;
    return this.keep(this.#device.createBuffer({ label, size, usage, mappedAtCreation }));
  }

  /** Not by `writeBuffer`, which wants whole words, and in Node crashes on shared memory. */
  upload(name: string, data: TensorData): GPUBuffer {
    try {
      const buffer = this.create(name, data.byteLength, Usage.STORAGE, true);
      new Uint8Array(buffer.getMappedRange()).set(bytesOf(data));
      buffer.unmap();
      return buffer;
    } catch (cause) {
      const message = `no memory for the ${data.byteLength} bytes of ${name}: ${cause}`;
      throw new WgemmError("out-of-memory", message, { cause });
    }
  }

  destroy(): void {
    for (const resource of this.#all) resource.destroy();
  }
}

function submit(device: GPUDevice, record: (encoder: GPUCommandEncoder) => void): void {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

async function readBack(gpu: Gpu, buffer: GPUBuffer, bytes: number): Promise<ArrayBuffer> {
  try {
    await gpu.capture(() => buffer.mapAsync(MAP_MODE_READ)).value;
    return buffer.getMappedRange().slice(0, bytes);
  } catch (cause) {
    await gpu.throwIfLostSoon();
    const code = cause instanceof RangeError ? "out-of-memory" : "internal";
    throw new WgemmError(code, `the result could not be read back: ${cause}`, { cause });
  }
}

export async function runOnHost(
  gpu: Gpu,
  op: Op,
  tensors: Operands<HostTensor> & { a: HostTensor },
): Promise<HostResult<TensorData>> {
  const { device } = gpu;
  const { outBytes, outDType, outShape } = op.planner.measure(tensors);
  const buffers = new Buffers(device);
  try {
    const { kernel, staging } = await gpu.checked(() => {
      const out = buffers.create("out", outBytes, Usage.STORAGE | Usage.COPY_SRC);
      const staging = buffers.create("read-back", outBytes, Usage.MAP_READ | Usage.COPY_DST);
      const views: Operands<BufferView> = { out: { buffer: out } };
      for (const slot of operandSlots) {
        const tensor = tensors[slot];
        if (tensor)
          views[slot] = { buffer: buffers.upload(slot, tensor.data), shape: tensor.shape };
      }
      const bound = buffers.keep(op.bind(views));
      for (let dispatch = 0; dispatch < bound.dispatchCount; dispatch++) {
        submit(device, (encoder) => {
          const pass = encoder.beginComputePass();
          bound.encode(pass, dispatch);
          pass.end();
        });
      }
      submit(device, (encoder) => encoder.copyBufferToBuffer(out, 0, staging, 0, out.size));
      return { kernel: bound.kernel, staging };
    });
    const bytes = await readBack(
      gpu,
      staging,
      elementCount(outShape) * (outDType === "f32" ? 4 : 2),
    );
    return { data: viewAs(outDType, bytes, tensors.a.data), shape: outShape, kernel };
  } finally {
    buffers.destroy();
  }
}
