// ONNX models of the cases.
import onnxProto, { type onnx } from "onnx-proto";
import type { DType, Shape } from "wgemm";
import { type Arrangement, shapesOf } from "../problem.ts";
import { BLOCK_SIZE, type Case, groupsOf, isConstant, padOf } from "../suite.ts";
import { type Inputs, inTurn, type Tensor } from "./inputs.ts";

const { AttributeProto, ModelProto, TensorProto } = onnxProto.onnx;
const { FLOAT, FLOAT16, UINT8 } = TensorProto.DataType;
const { INT, INTS } = AttributeProto.AttributeType;
const elementTypes = { f32: FLOAT, f16: FLOAT16, u8: UINT8 };

function encode(graph: onnx.IGraphProto): Uint8Array {
  const opsetImport = [{ version: 21 }, { domain: "com.microsoft", version: 1 }];
  return ModelProto.encode({
    irVersion: 10,
    opsetImport,
    graph: { name: "case", ...graph },
  }).finish();
}

function value(name: string, dtype: DType, shape?: Shape): onnx.IValueInfoProto {
  const sizes = shape && { dim: shape.map((dimValue) => ({ dimValue })) };
  return { name, type: { tensorType: { elemType: elementTypes[dtype], shape: sizes } } };
}

function constant(name: string, dtype: DType, { data, shape }: Tensor): onnx.ITensorProto {
  const rawData = new Uint8Array(data.buffer);
  return { name, dataType: elementTypes[dtype], dims: [...shape], rawData };
}

function node(
  opType: string,
  input: string[],
  output: string,
  attributes: Record<string, number | number[]> = {},
): onnx.INodeProto {
  const attribute = Object.entries(attributes).map(([name, given]) =>
    Array.isArray(given) ? { name, type: INTS, ints: given } : { name, type: INT, i: given },
  );
  return { opType, input, output: [output], attribute };
}

function nodesOf(item: Case, arrangement: Arrangement, id: number): onnx.INodeProto[] {
  const [a, b, out] = [`a${id}`, `b${id}`, `out${id}`];
  if (item.op === "matmul" && item.bits) {
    const attributes = { K: item.k, N: item.n, bits: item.bits, block_size: BLOCK_SIZE };
    const product = node("MatMulNBits", [a, b, `scales${id}`], out, attributes);
    return [{ ...product, domain: "com.microsoft" }];
  }
  if (item.op === "matmul") {
    return [
      arrangement === "nk" ? node("Gemm", [a, b], out, { transB: 1 }) : node("MatMul", [a, b], out),
    ];
  }
  const attributes = {
    kernel_shape: [item.filter, item.filter],
    strides: Array(2).fill(item.stride ?? 1),
    pads: Array(4).fill(padOf(item)),
    group: groupsOf(item),
  };
  if (arrangement === "nchw oihw") return [node("Conv", [a, b], out, attributes)];
  // ONNX's Conv is NCHW. The optimizer turns it to NHWC, and then these transposes cancel.
  return [
    node("Transpose", [a], `${a}_nchw`, { perm: [0, 3, 1, 2] }),
    node("Conv", [`${a}_nchw`, b], `${out}_nchw`, attributes),
    node("Transpose", [`${out}_nchw`], out, { perm: [0, 2, 3, 1] }),
  ];
}

/** The case `count` times over, from a0, b0, a1, ... to out0, out1, ... Constant b are built in. */
export function caseModel(item: Case, arrangement: Arrangement, inputs: Inputs, count: number) {
  const { dtype } = item;
  const shapes = shapesOf(item, arrangement);
  const ids = Array.from({ length: count }, (_, id) => id);
  const weightsOf = (id: number) => {
    const { b, scales } = inTurn(inputs.weights, id);
    if (!scales) return [constant(`b${id}`, dtype, b)];
    return [constant(`b${id}`, "u8", b), constant(`scales${id}`, dtype, scales)];
  };
  const fed = isConstant(item) ? (["a"] as const) : (["a", "b"] as const);
  return encode({
    node: ids.flatMap((id) => nodesOf(item, arrangement, id)),
    input: ids.flatMap((id) => fed.map((slot) => value(slot + id, dtype, shapes[slot]))),
    initializer: isConstant(item) ? ids.flatMap(weightsOf) : [],
    output: ids.map((id) => value(`out${id}`, dtype, shapes.out)),
  });
}

/** Copies x to y. Under Node, running a model is the only way onto the GPU. */
export function copyModel(dtype: DType): Uint8Array {
  return encode({
    node: [node("Identity", ["x"], "y")],
    input: [value("x", dtype)],
    output: [value("y", dtype)],
  });
}
