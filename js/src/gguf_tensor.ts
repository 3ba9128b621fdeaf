// One tensor of a GGUF file: how a problem describes it, and how its bytes are fetched.
import { refuse, WgemmError } from "./error.js";
import { quote, type TensorEntry } from "./gguf_header.js";
import { type ByteSource, refuseGguf } from "./gguf_source.js";
import { Gpu, Usage } from "./gpu.js";
import type { BlockFormat, DType, Shape } from "./problem.js";
import { elementCount, type TypedTensor, viewAs } from "./tensor.js";
import { Buffers } from "./transfer.js";

/** ggml's types, each at its code. */
const typeNames = (
  "F32 F16 Q4_0 Q4_1 Q4_2 Q4_3 Q5_0 Q5_1 Q8_0 Q8_1 Q2_K Q3_K Q4_K Q5_K Q6_K Q8_K IQ2_XXS IQ2_XS " +
  "IQ3_XXS IQ1_S IQ4_NL IQ3_S IQ2_S IQ4_XS I8 I16 I32 I64 F64 IQ1_M BF16 Q4_0_4_4 Q4_0_4_8 " +
  "Q4_0_8_8 TQ1_0 TQ2_0 IQ4_NL_4_4 IQ4_NL_4_8 IQ4_NL_8_8 MXFP4 NVFP4 Q1_0"
).split(" ");

type GgufType = "F32" | "F16" | "BF16" | BlockFormat;

const blocks: Record<GgufType, [weights: number, bytes: number]> = {
  F32: [1, 4],
  F16: [1, 2],
  BF16: [1, 2],
  Q4_0: [32, 18],
  Q4_1: [32, 20],
  Q5_0: [32, 22],
  Q5_1: [32, 24],
  Q8_0: [32, 34],
  Q2_K: [256, 84],
  Q3_K: [256, 110],
  Q4_K: [256, 144],
  Q5_K: [256, 176],
  Q6_K: [256, 210],
  IQ4_NL: [32, 18],
  MXFP4: [32, 17],
};

const CHUNK_BYTES = 1 << 22;

/** @internal */
export function isSupported({ typeCode }: TensorEntry): boolean {
  return String(typeNames[typeCode]) in blocks;
}

/** A tensor in a GGUF file. Nothing is read until you ask. */
export class GgufTensor {
  readonly name: string;
  readonly type: GgufType;
  /** In weights, with the outermost axis first: [N, K] for a layer with K inputs. */
  readonly shape: Shape;
  /** The tensor as a problem's b. Blocks are u8 [..., N, bytes a row]. */
  readonly stored: { dtype: DType; shape: Shape };
  /** What a matmul needs beside that b, in a problem or in the options of `context.matmul`. */
  readonly options: { blockFormat?: BlockFormat; transB?: true };
  /** Where its bytes begin in the file. */
  readonly offset: number;
  readonly byteLength: number;
  readonly #source: ByteSource;
  readonly #entry: TensorEntry;

  /** @internal */
  constructor(source: ByteSource, entry: TensorEntry) {
    const { name, shape, typeCode, offset } = entry;
    if (!isSupported(entry)) {
      const type = typeNames[typeCode] ?? `the unknown type ${typeCode}`;
      refuseGguf(
        `has ${quote(name)} in ${type}; expected one of ${Object.keys(blocks).join(", ")}`,
      );
    }
    const type = typeNames[typeCode] as GgufType;
    const [weights, bytes] = blocks[type];
    const row = shape.at(-1) ?? 1;
    if (row % weights !== 0) {
      refuseGguf(
        `has ${quote(name)} in rows of ${row}; expected a multiple of ${weights} for ${type}`,
      );
    }
    this.name = name;
    this.type = type;
    this.shape = shape;
    this.stored =
      weights > 1
        ? { dtype: "u8", shape: [...shape.slice(0, -1), (row / weights) * bytes] }
        : { dtype: type.toLowerCase() as DType, shape };
    this.options = weights > 1 ? { blockFormat: type as BlockFormat } : { transB: true };
    this.offset = offset;
    this.byteLength = (elementCount(shape) / weights) * bytes;
    this.#source = source;
    this.#entry = entry;
    this.#checkEnd(source.size, offset + this.byteLength);
  }

  /** The part from `start` up to `end` on the first axis: some rows, or some experts. */
  slice(start: number, end: number): GgufTensor {
    const [count = 0, ...inner] = this.shape;
    if (inner.length === 0)
      refuse(`the rank of ${quote(this.name)}`, this.shape.length, "2 or more");
    if (![start, end].every(Number.isInteger) || start < 0 || end < start || end > count) {
      refuse("the slice", `${start} to ${end}`, `whole numbers in order, from 0 to ${count}`);
    }
    const offset = this.offset + start * (this.byteLength / (count || 1));
    return new GgufTensor(this.#source, { ...this.#entry, shape: [end - start, ...inner], offset });
  }

  /** Reads it into host memory, as `context.matmul` takes it. */
  async read(): Promise<TypedTensor> {
    const bytes = await this.#source.inTurn(() => this.#bytes(0, this.byteLength));
    return { data: viewAs(this.stored.dtype, bytes.buffer, bytes), ...this.stored } as TypedTensor;
  }

  /** Its bytes, 4 MiB at a time. */
  async *chunks(): AsyncGenerator<Uint8Array<ArrayBuffer>> {
    for (let done = 0; done < this.byteLength; done += CHUNK_BYTES) {
      yield this.#bytes(done, Math.min(CHUNK_BYTES, this.byteLength - done));
    }
  }

  /** Copies it, a chunk at a time, into a new buffer for `bind` or `pack`, which you then own. */
  async upload(device: GPUDevice): Promise<GPUBuffer> {
    if (typeof device?.createBuffer !== "function") refuse("device", device, "a GPUDevice");
    const { name, byteLength } = this;
    const limit = device.limits.maxBufferSize;
    if (byteLength > limit) {
      const message = `${quote(name)} has ${byteLength} bytes; maxBufferSize is ${limit}`;
      throw new WgemmError("limit-exceeded", `${message}, so upload it in slices`);
    }
    return this.#source.inTurn(() => this.#copyTo(device));
  }

  async #copyTo(device: GPUDevice): Promise<GPUBuffer> {
    const [gpu, buffers] = [Gpu.of(device), new Buffers(device)];
    try {
      const usage = Usage.STORAGE | Usage.COPY_SRC | Usage.COPY_DST;
      const buffer = await gpu.checked(() => buffers.create(this.name, this.byteLength, usage));
      let done = 0;
      for await (const chunk of this.chunks()) {
        // A write is whole words, which the last chunk need not be.
        const words = chunk.length % 4 ? new Uint8Array((chunk.length | 3) + 1) : chunk;
        if (words !== chunk) words.set(chunk);
        await gpu.checked(() => device.queue.writeBuffer(buffer, done, words));
        done += chunk.length;
        // The queue holds a copy of each write until it has run.
        await gpu.wait(device.queue.onSubmittedWorkDone());
      }
      return buffer;
    } catch (error) {
      buffers.destroy();
      throw error;
    }
  }

  async #bytes(start: number, length: number): Promise<Uint8Array<ArrayBuffer>> {
    const bytes = await this.#source.read(this.offset + start, length);
    this.#checkEnd(bytes.length, length);
    return bytes;
  }

  #checkEnd(found: number, needed: number): void {
    if (found >= needed) return;
    const end = this.offset + this.byteLength;
    refuseGguf(`is truncated: it ends before byte ${end}, the end of ${quote(this.name)}`);
  }
}
