// Other libraries' tensors also have `data` and `shape`, and further fields that say how to read
// them. Where those disagree with how wgemm would, the result would be wrong in silence.
import { describe, refuse } from "./error.js";
import type { DType, Shape } from "./problem.js";
import { warn } from "./warning.js";

/** "torch.bfloat16" gives "b16", "<f4" gives "f32", and what names no type gives nothing. */
function typeNamed(name: unknown): string | undefined {
  if (typeof name !== "string") return undefined;
  const [, numpyKind, bytes] = /^[<>|=]([fiu])(\d)$/.exec(name) ?? [];
  if (numpyKind) return `${numpyKind}${8 * Number(bytes)}`;
  const [, kind, bits] =
    /(?:^|\.)(bf|bfloat|f|fp|float|i|int|u|uint)(\d+)/.exec(name.toLowerCase()) ?? [];
  return kind && `${kind[0]}${bits}`;
}

/** The types that each class of array can stand for. Those of integers hold bits or codes. */
const typesOfClass: Record<string, RegExp> = {
  Float32Array: /^f32$/,
  Float16Array: /^f16$/,
  Uint16Array: /^[fu]16$/,
  Uint8Array: /^u[1-8]$/,
};

export function checkTypeFields(field: string, tensor: { data: unknown }, dtype: DType): void {
  const arrayClass = describe(tensor.data);
  for (const name of ["dtype", "type", "dataType"]) {
    const value = Reflect.get(tensor, name);
    const type = typeNamed(value);
    if (!type || typesOfClass[arrayClass]?.test(type)) continue;
    if (arrayClass.startsWith("Uint")) {
      refuse(`${field}.${name}`, value, `${dtype}, which is how a ${arrayClass} is read`);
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

export function checkLayoutFields(field: string, tensor: { shape: Shape }): void {
  const { shape, stride, offset, order, fortranOrder } = tensor as { shape: Shape } & Record<
    string,
    unknown
  >;
  // A `stride` of another length is something else, such as a convolution's beside its filter.
  const strides = stride as ArrayLike<unknown> | undefined;
  if (strides?.length === shape.length && !isDense(strides, shape)) {
    refuse(`${field}.stride`, String(strides), "dense and row-major data");
  }
  if (offset) refuse(`${field}.offset`, offset, "none; pass a subarray as the data");
  if (shape.filter((size) => size > 1).length < 2) return;
  if (fortranOrder === true) refuse(`${field}.fortranOrder`, fortranOrder, "row-major data");
  if (order === "F" || order === "column-major") refuse(`${field}.order`, order, "row-major data");
}
