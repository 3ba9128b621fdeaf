// Other libraries' tensors also have `data` and `shape`, and further fields that say how to read
// them. Where those disagree with how wgemm would, the result would be wrong in silence.
import { describe, refuse } from "./error.js";
import type { DType, Shape } from "./problem.js";
import { warn } from "./warning.js";

/** "torch.bfloat16" gives "b16", "<f4" gives "f32", and what names no type gives nothing. */
function typeNamed(name: string): string | undefined {
  const [, endian, numpyKind, bytes] = /^([<>|=])([fiu])(\d)$/.exec(name) ?? [];
  if (numpyKind) return `${endian === ">" ? "big-endian " : ""}${numpyKind}${8 * Number(bytes)}`;
  if (/bfloat|bf16/i.test(name)) return "b16";
  const [, kind, bits] =
    /(?:^|[._])(f|fp|float|i|int|u|uint)(4|8|16|32|64)(?:$|_|e\d)/.exec(name.toLowerCase()) ?? [];
  return kind && `${kind[0]}${bits}`;
}

/** The types that each class of array can stand for. Those of integers hold bits or codes. */
const typesOfClass: Record<string, RegExp> = {
  Float32Array: /^f32$/,
  Float16Array: /^f16$/,
  Uint16Array: /^[fu]16$/,
  Uint8Array: /^u[48]$/,
  Int8Array: /^i8$/,
  Int32Array: /^i32$/,
};

/** The fields that name a type, each with its value and that type. */
function typeFields(tensor: object): [name: string, value: string, type: string][] {
  return ["dtype", "type", "dataType"].flatMap((name) => {
    const given = Reflect.get(tensor, name);
    const value: unknown = given?.name ?? given;
    const type = typeof value === "string" && typeNamed(value);
    return type ? [[name, value, type]] : [];
  });
}

export function saysBf16(tensor: object): boolean {
  return typeFields(tensor).some(([, , type]) => type === "b16");
}

export function checkTypeFields(field: string, tensor: { data: unknown }, dtype: DType): void {
  const arrayClass = describe(tensor.data);
  const agreeing = dtype === "bf16" ? /^[bu]16$/ : typesOfClass[arrayClass];
  for (const [name, value, type] of typeFields(tensor)) {
    if (agreeing?.test(type)) continue;
    // People call any 4-bit codes "int4", the unsigned ones too.
    if (arrayClass === "Int8Array" || (arrayClass.startsWith("Uint") && type !== "i4")) {
      refuse(`${field}.${name}`, value, `${dtype}, which is how this ${arrayClass} is read`);
    }
    warn(`${field}.${name} is "${value}", which has no effect, as the data is a ${arrayClass}`);
  }
}

/** The stride of an axis of one element means nothing, and nor does any in an empty tensor. */
export function isDense(strides: ArrayLike<unknown>, shape: Shape): boolean {
  let dense = 1;
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    if (shape[axis] !== 1 && Number(strides[axis]) !== dense) return shape.includes(0);
    dense *= shape[axis] as number;
  }
  return true;
}

interface LayoutFields extends Partial<Record<"offset" | "order" | "fortranOrder", unknown>> {
  shape: Shape;
  stride?: ArrayLike<unknown>;
  strides?: Shape | undefined;
}

export function checkLayoutFields(field: string, tensor: LayoutFields): void {
  const { shape, stride, strides, offset, order, fortranOrder } = tensor;
  if (offset) refuse(`${field}.offset`, offset, "none; pass a subarray as the data");
  // wgemm's own field is read or refused elsewhere, and leaves the others nothing to say.
  if (strides?.length) return;
  // A `stride` of another length is something else, such as a convolution's beside its filter.
  if (stride?.length === shape.length && !isDense(stride, shape)) {
    refuse(`${field}.stride`, String(stride), "dense and row-major data");
  }
  if (shape.filter((size) => size > 1).length < 2) return;
  if (fortranOrder === true) refuse(`${field}.fortranOrder`, fortranOrder, "row-major data");
  if (order === "F" || order === "column-major") refuse(`${field}.order`, order, "row-major data");
}
