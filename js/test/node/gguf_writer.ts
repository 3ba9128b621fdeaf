// Writes GGUF files for tests, sound or not.

export const u32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
export const u64 = (value: number | bigint): Buffer =>
  Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
export const text = (value: string): Buffer =>
  Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);

/** A metadata value: the code of its type, and its bytes. */
export type Encoded = [type: number, bytes: Uint8Array];
export type Value = number | bigint | boolean | string | { encoded: Encoded } | Value[];

/** Whole numbers become u32, others f32, and a bigint u64. */
function encode(value: Value): Encoded {
  if (typeof value === "string") return [8, text(value)];
  if (typeof value === "boolean") return [7, Buffer.of(Number(value))];
  if (typeof value === "bigint") return [10, u64(value)];
  if (typeof value === "number") {
    return Number.isInteger(value)
      ? [4, u32(value)]
      : [6, Buffer.from(Float32Array.of(value).buffer)];
  }
  if (!Array.isArray(value)) return value.encoded;
  const items = value.map(encode);
  const head = [u32(items[0]?.[0] ?? 8), u64(items.length)];
  return [9, Buffer.concat([...head, ...items.map(([, bytes]) => bytes)])];
}

export const typeCodes = {
  F32: 0,
  F16: 1,
  Q4_0: 2,
  Q4_1: 3,
  Q5_0: 6,
  Q5_1: 7,
  Q8_0: 8,
  Q2_K: 10,
  Q3_K: 11,
  Q4_K: 12,
  Q5_K: 13,
  Q6_K: 14,
  IQ4_NL: 20,
  IQ4_XS: 23,
  BF16: 30,
  MXFP4: 39,
};

export interface TensorToWrite {
  name: string;
  type: keyof typeof typeCodes | number;
  /** With the outermost axis first. */
  shape: (number | bigint)[];
  bytes: Uint8Array;
  /** In place of the true one. */
  offset?: number | bigint;
}

export function ggufFile(
  metadata: Record<string, Value | undefined>,
  tensors: TensorToWrite[] = [],
  version = 3,
): Buffer<ArrayBuffer> {
  const alignment = Number(metadata["general.alignment"]) || 32;
  const padded = (bytes: Uint8Array) =>
    Buffer.concat([bytes], Math.ceil(bytes.length / alignment) * alignment);
  const keys = Object.entries(metadata).flatMap(([key, value]) => {
    if (value === undefined) return [];
    const [type, bytes] = encode(value);
    return Buffer.concat([text(key), u32(type), bytes]);
  });
  let end = 0;
  const entries = tensors.flatMap(({ name, type, shape, bytes, offset = end }) => {
    end += padded(bytes).length;
    const code = typeof type === "number" ? type : typeCodes[type];
    return [text(name), u32(shape.length), ...shape.map(u64).reverse(), u32(code), u64(offset)];
  });
  const counts = [u64(tensors.length), u64(keys.length)];
  const header = Buffer.concat([Buffer.from("GGUF"), u32(version), ...counts, ...keys, ...entries]);
  // Nothing pads the last part, so that a file which lacks one byte is truncated.
  const parts = [header, ...tensors.map(({ bytes }) => bytes)];
  return Buffer.concat(parts.map((part, i) => (i < tensors.length ? padded(part) : part)));
}
