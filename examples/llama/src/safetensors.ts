// Reads tensors from model.safetensors, or from the shards that an index lists.
import { fromBf16, fromF16 } from "wgemm";
import { type Bytes, type Files, findJson, parseJson, readText } from "./files.ts";

export interface Tensor {
  dtype: string;
  shape: number[];
  file: Bytes;
  /** Where its bytes lie in the file. */
  start: number;
  end: number;
}

/** Gives the named tensor, which must have this shape. */
export type Checkpoint = (name: string, ...shape: number[]) => Tensor;

const formats: Record<
  string,
  { bytes: number; decode(data: ArrayBuffer): Float32Array<ArrayBuffer> }
> = {
  BF16: { bytes: 2, decode: (data) => fromBf16(new Uint16Array(data)) },
  F16: { bytes: 2, decode: (data) => fromF16(new Uint16Array(data)) },
  F32: { bytes: 4, decode: (data) => new Float32Array(data) },
};

/** The format's own limit. */
const MAX_HEADER_BYTES = 100e6;

export function lengthOf({ shape }: Tensor): number {
  return shape.reduce((product, size) => product * size, 1);
}

/** The file is the header's length in 8 bytes, the header in JSON, and the tensors' bytes. */
export async function readHeader(name: string, file: Bytes): Promise<Map<string, Tensor>> {
  const need = (bytes: number) => {
    if (file.size >= bytes) return;
    throw new Error(`${name} is truncated: it has ${file.size} bytes; expected at least ${bytes}`);
  };
  need(8);
  if ((await readText(file, 0, 8)) === "version ") {
    throw new Error(`${name} is a Git LFS pointer; "git lfs pull" fetches the weights`);
  }
  const length = Number(new DataView(await file.slice(0, 8).arrayBuffer()).getBigUint64(0, true));
  if (length > MAX_HEADER_BYTES) throw new Error(`${name} is not a safetensors file`);
  const data = 8 + length;
  need(data);

  const { __metadata__, ...header } = parseJson(`${name}'s header`, await readText(file, 8, data));
  const tensors = new Map<string, Tensor>();
  for (const [key, entry] of Object.entries(header)) {
    const { dtype, shape, data_offsets: offsets } = Object(entry);
    if (![shape, offsets].every((list) => Array.isArray(list) && list.every(Number.isInteger))) {
      throw new Error(`${name}'s header gives ${key} no shape or no data_offsets`);
    }
    tensors.set(key, { dtype, shape, file, start: data + offsets[0], end: data + offsets[1] });
  }
  need([...tensors.values()].reduce((last, { end }) => Math.max(last, end), data));
  return tensors;
}

export async function openCheckpoint(files: Files): Promise<Checkpoint> {
  const index = await findJson(files, "model.safetensors.index.json");
  const shards = index ? Object.values<string>(Object(index.weight_map)) : ["model.safetensors"];
  const tensors = new Map<string, Tensor>();
  for (const shard of new Set(shards)) {
    if (!/^[\w.-]+\.safetensors$/.test(shard)) {
      throw new Error(
        `the index names the shard "${shard}"; expected a .safetensors file beside it`,
      );
    }
    for (const [name, tensor] of await readHeader(shard, await files.get(shard))) {
      if (name.endsWith(".bias"))
        throw new Error(`${shard} has ${name}; biases are not implemented`);
      tensors.set(name, tensor);
    }
  }

  return (name, ...shape) => {
    const tensor = tensors.get(name);
    if (!tensor) throw new Error(`the weights have no ${name}`);
    if (`${tensor.shape}` !== `${shape}`) {
      throw new Error(`${name} has the shape [${tensor.shape}]; config.json implies [${shape}]`);
    }
    const format = formats[tensor.dtype];
    if (!format) throw new Error(`${name} is ${tensor.dtype}; expected BF16, F16 or F32`);
    const [bytes, expected] = [tensor.end - tensor.start, lengthOf(tensor) * format.bytes];
    if (bytes !== expected) throw new Error(`${name} has ${bytes} bytes; expected ${expected}`);
    return tensor;
  };
}

/** The elements from `first` up to `last`. */
export async function readValues(
  tensor: Tensor,
  first = 0,
  last = lengthOf(tensor),
): Promise<Float32Array<ArrayBuffer>> {
  const { file, start, dtype } = tensor;
  const { bytes, decode } = formats[dtype];
  return decode(await file.slice(start + first * bytes, start + last * bytes).arrayBuffer());
}
