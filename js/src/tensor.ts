// Tensors in host memory.
import { checkObject, describe, refuse, WgemmError } from "./error.js";
import { checkLayoutFields, checkTypeFields, isDense, saysBf16 } from "./foreign_fields.js";
import type { DType, Shape } from "./problem.js";

/** `Float16Array` if your TypeScript `lib` has it, and otherwise nothing. */
export type NativeF16Array = typeof globalThis extends { Float16Array: { prototype: infer T } }
  ? T
  : never;
/** f16 values, or their bits. */
export type F16Array = NativeF16Array | Uint16Array;
export type FloatArray = Float32Array | F16Array;
/** A `Uint8Array` holds quantized weights, their packed zero points or a boolean mask. */
export type TensorData = FloatArray | Uint8Array;
/** The operands of an integer product. */
export type ByteArray = Int8Array | Uint8Array;
/** An `Int32Array` holds lengths, or an integer product's result. */
export type AnyData = TensorData | Int32Array | Int8Array;

/** Dense, row-major values. The class of `data` gives their type. */
export interface HostTensor<Data extends AnyData = TensorData> {
  data: Data;
  shape: Shape;
}

/** One that names its type, which bf16 must: its bits are in a `Uint16Array`, as f16's may be. */
export interface TypedTensor<Data extends AnyData = TensorData> extends HostTensor<Data> {
  dtype: DType;
}

/** A union, so that another library's tensor passes whatever the type of its own `dtype`. */
export type HostInput<Data extends AnyData = TensorData> = HostTensor<Data> | TypedTensor<Data>;

/** What wgemm makes has a `dtype` only where the class of its data would mislead. */
export interface MaybeBf16 {
  dtype?: "bf16";
}

export type AnyTensor = HostInput<AnyData>;

const dtypeOfClass: Record<string, DType> = {
  Float32Array: "f32",
  Float16Array: "f16",
  Uint16Array: "f16",
  Uint8Array: "u8",
  Int8Array: "i8",
  Int32Array: "i32",
};

export function dtypeOf(field: string, tensor: AnyTensor): DType {
  checkObject(field, tensor);
  if (ArrayBuffer.isView(tensor)) refuse(field, tensor, "{ data, shape }");
  if (!Array.isArray(tensor.shape) || tensor.shape.some((size) => typeof size !== "number")) {
    refuse(`${field}.shape`, tensor.shape, "an array of numbers");
  }
  const dtype = dtypeOfClass[describe(tensor.data)];
  if (field === "kvLengths")
    return dtype === "i32" ? dtype : refuse("kvLengths.data", tensor.data, "an Int32Array");
  if (describe(tensor.data) === "Uint16Array" && saysBf16(tensor)) return "bf16";
  if (dtype && (dtype !== "i32" || field === "out")) return dtype;
  const expected = "one of Float32Array, Float16Array, Uint16Array, Uint8Array, Int8Array";
  return refuse(`${field}.data`, tensor.data, expected);
}

export function elementCount(shape: Shape): number {
  return shape.reduce((count, size) => count * size, 1);
}

/** For a tensor that comes from the caller. */
export function checkTensor(field: string, tensor: AnyTensor): void {
  checkTypeFields(field, tensor, dtypeOf(field, tensor));
  checkLayoutFields(field, tensor);
}

export function checkDense(field: string, tensor: AnyTensor): void {
  checkTensor(field, tensor);
  const { data, shape, strides } = tensor as AnyTensor & { strides?: Shape };
  if (strides && (strides.length !== shape.length || !isDense(strides, shape))) {
    refuse(`${field}.strides`, strides, "none, as host tensors are dense");
  }
  if (data.length !== elementCount(shape)) {
    const expected = `${elementCount(shape)} for the shape [${shape.join(", ")}]`;
    const message = `${field}.data has ${data.length} elements; expected ${expected}`;
    throw new WgemmError("invalid-argument", message);
  }
}

export function bytesOf(data: ArrayBufferView): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

/** f16 comes as a `Float16Array` only to those who gave one, in `like`. */
export function viewAs(dtype: DType, buffer: ArrayBuffer, like: AnyData): AnyData {
  if (dtype === "f32") return new Float32Array(buffer);
  if (dtype === "i32") return new Int32Array(buffer);
  if (dtype === "u8") return new Uint8Array(buffer);
  if (dtype === "i8") return new Int8Array(buffer);
  const isNative = dtype === "f16" && describe(like) === "Float16Array";
  return isNative ? new Float16Array(buffer) : new Uint16Array(buffer);
}

export function hostTensor(dtype: DType, buffer: ArrayBuffer, shape: number[], like: AnyData) {
  return { data: viewAs(dtype, buffer, like), shape, ...(dtype === "bf16" && { dtype }) };
}
