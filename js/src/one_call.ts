// One call on host memory: upload, run, wait and read back.
import { checkObject, WgemmError } from "./error.js";
import { type Gpu, MAP_MODE_READ, Usage } from "./gpu.js";
import type { BufferView, Op } from "./op.js";
import type { Options } from "./plan.js";
import {
  type Conv2dAttributes,
  type Epilogue,
  type FloatType,
  type Matmul,
  type Operands,
  operandSlots,
  type Precision,
  type Problem,
  type Quantization,
} from "./problem.js";
import {
  bytesOf,
  elementCount,
  type FloatArray,
  type HostTensor,
  type TensorData,
  viewAs,
} from "./tensor.js";

/** The result is activation(alpha * product + bias + beta * addend). */
export interface CallOptions<Out> extends Epilogue<HostTensor<FloatArray>>, Options {
  /** Defaults to a's. */
  outDType?: Out;
  precision?: Precision;
}

export interface MatmulOptions<Out = FloatType>
  extends CallOptions<Out>,
    Pick<Matmul, "transA" | "transB"> {
  /** With it, b holds the codes. */
  quantization?: Quantization<HostTensor>;
}

export interface Conv2dOptions<Out = FloatType> extends CallOptions<Out>, Conv2dAttributes {}

/** The class of a's data, unless `outDType` asks for the other type. f32 then becomes f16 bits. */
export type OutData<A extends FloatArray, Out> = Out extends "f32"
  ? Float32Array<ArrayBuffer>
  : A extends Float32Array
    ? Out extends "f16"
      ? Uint16Array<ArrayBuffer>
      : Float32Array<ArrayBuffer>
    : A extends Uint16Array
      ? Uint16Array<ArrayBuffer>
      : A;

export interface HostResult<Data extends TensorData = FloatArray> extends HostTensor<Data> {
  shape: number[];
  /** Begins with the name of the family that ran. */
  kernel: string;
}

/** Sorts a call's flat options into the problem's settings, its operands and the planner's options. */
export function splitOptions(op: Problem["op"], all: MatmulOptions<unknown>) {
  checkObject("options", all);
  const { alpha, beta, activation, slope, clipMin, clipMax, bias, addend, ...notEpilogue } = all;
  const { kernel, maxDispatchFlops, outDType, quantization, ...attributes } = notEpilogue;
  const { scales, zeroPoints, ...format } = quantization ?? {};
  if (quantization) checkObject("quantization.scales", scales);
  const settings = {
    op,
    epilogue: { alpha, beta, activation, slope, clipMin, clipMax },
    out: { dtype: outDType },
    quantization: quantization && format,
    // The core refuses what it does not know among these.
    ...attributes,
  };
  const options = { kernel, maxDispatchFlops } as Options;
  return { settings, operands: { scales, zeroPoints, bias, addend }, options };
}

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
