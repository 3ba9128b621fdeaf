// A tensor in a model's file, be that safetensors or GGUF.
import { fromBf16, fromF16, type GgufTensor } from "wgemm";
import type { Bytes } from "./files.ts";

export interface Tensor
  extends Pick<
    GgufTensor,
    "name" | "type" | "shape" | "stored" | "options" | "offset" | "byteLength"
  > {
  file: Bytes;
}

/** Gives the named tensor, which must have this shape. */
export type Checkpoint = (name: string, ...shape: number[]) => Tensor;

export async function readBytes({ file, offset }: Tensor, start: number, end: number) {
  return new Uint8Array(await file.slice(offset + start, offset + end).arrayBuffer());
}

/** For the few small tensors that wgemm does not read. */
export async function readFloats(tensor: Tensor): Promise<Float32Array<ArrayBuffer>> {
  const { buffer } = await readBytes(tensor, 0, tensor.byteLength);
  if (tensor.type === "F32") return new Float32Array(buffer);
  if (tensor.type === "F16") return fromF16(new Uint16Array(buffer));
  if (tensor.type === "BF16") return fromBf16(new Uint16Array(buffer));
  throw new Error(`${tensor.name} is ${tensor.type}; expected BF16, F16 or F32`);
}
