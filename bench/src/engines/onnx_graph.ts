// The parts of an ONNX model.
import onnxProto, { type onnx } from "onnx-proto";
import type { Shape } from "wgemm";

const { AttributeProto, ModelProto, TensorProto } = onnxProto.onnx;
const { FLOAT, FLOAT16, INT32, INT64, UINT8 } = TensorProto.DataType;
const { INT, INTS } = AttributeProto.AttributeType;
const elementTypes = { f32: FLOAT, f16: FLOAT16, u8: UINT8, i32: INT32, i64: INT64 };

type ElementType = keyof typeof elementTypes;
/** A number alone is an integer. */
type Attributes = Record<string, number | number[] | { float: number }>;

export function encode(graph: onnx.IGraphProto): Uint8Array {
  const opsetImport = [{ version: 21 }, { domain: "com.microsoft", version: 1 }];
  return ModelProto.encode({
    irVersion: 10,
    opsetImport,
    graph: { name: "case", ...graph },
  }).finish();
}

export function value(name: string, dtype: ElementType, shape?: Shape): onnx.IValueInfoProto {
  const sizes = shape && { dim: shape.map((dimValue) => ({ dimValue })) };
  return { name, type: { tensorType: { elemType: elementTypes[dtype], shape: sizes } } };
}

export function constant(
  name: string,
  dtype: ElementType,
  { data, shape }: { data: ArrayBufferView; shape: Shape },
): onnx.ITensorProto {
  const rawData = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return { name, dataType: elementTypes[dtype], dims: [...shape], rawData };
}

export function node(
  opType: string,
  input: string[],
  output: string | string[],
  attributes: Attributes = {},
): onnx.INodeProto {
  const attribute = Object.entries(attributes).map(([name, given]) => {
    if (typeof given === "number") return { name, type: INT, i: given };
    if (Array.isArray(given)) return { name, type: INTS, ints: given };
    return { name, type: AttributeProto.AttributeType.FLOAT, f: given.float };
  });
  return { opType, input, output: [output].flat(), attribute };
}

/** One of ONNX Runtime's own operators. */
export function contribNode(...parts: Parameters<typeof node>): onnx.INodeProto {
  return { ...node(...parts), domain: "com.microsoft" };
}
