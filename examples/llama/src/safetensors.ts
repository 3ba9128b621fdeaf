// Reads tensors from model.safetensors, or from the shards that an index lists.
import type { DType } from "wgemm";
import { type Bytes, type Files, findJson, parseJson, readText } from "./files.ts";
import type { Checkpoint, Tensor } from "./tensor.ts";

const elementBytes: Record<string, number> = { BF16: 2, F16: 2, F32: 4 };

/** The format's own limit. */
const MAX_HEADER_BYTES = 100e6;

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
  let end = data;
  for (const [key, entry] of Object.entries(header)) {
    const { dtype: type, shape, data_offsets: offsets } = Object(entry);
    if (![shape, offsets].every((list) => Array.isArray(list) && list.every(Number.isInteger))) {
      throw new Error(`${name}'s header gives ${key} no shape or no data_offsets`);
    }
    const [offset, byteLength] = [data + offsets[0], offsets[1] - offsets[0]];
    end = Math.max(end, offset + byteLength);
    const stored = { dtype: String(type).toLowerCase() as DType, shape };
    const options = { transB: true } as const;
    tensors.set(key, { name: key, type, shape, stored, options, file, offset, byteLength });
  }
  need(end);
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
    const { type, byteLength } = tensor;
    if (!elementBytes[type]) throw new Error(`${name} is ${type}; expected BF16, F16 or F32`);
    const expected = shape.reduce((product, size) => product * size, elementBytes[type]);
    if (byteLength === expected) return tensor;
    throw new Error(`${name} has ${byteLength} bytes; expected ${expected}`);
  };
}
