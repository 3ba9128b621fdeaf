// ONNX models of the cases.
import type { onnx } from "onnx-proto";
import { type Arrangement, shapesOf } from "../problem.ts";
import { BLOCK_SIZE, groupsOf, isConstant, type ProductCase, padOf } from "../suite.ts";
import { type Inputs, inTurn } from "./inputs.ts";
import { constant, contribNode, encode, node, value } from "./onnx_graph.ts";

function nodesOf(item: ProductCase, arrangement: Arrangement, id: number): onnx.INodeProto[] {
  const [a, b, out] = [`a${id}`, `b${id}`, `out${id}`];
  if (item.op === "matmul" && item.bits) {
    const attributes = { K: item.k, N: item.n, bits: item.bits, block_size: BLOCK_SIZE };
    return [contribNode("MatMulNBits", [a, b, `scales${id}`], out, attributes)];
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
  const type = item.transposed ? "ConvTranspose" : "Conv";
  if (arrangement.startsWith("nchw")) return [node(type, [a, b], out, attributes)];
  // ONNX's Conv is NCHW. The optimizer turns it to NHWC, and then these transposes cancel.
  return [
    node("Transpose", [a], `${a}_nchw`, { perm: [0, 3, 1, 2] }),
    node(type, [`${a}_nchw`, b], `${out}_nchw`, attributes),
    node("Transpose", [`${out}_nchw`], out, { perm: [0, 2, 3, 1] }),
  ];
}

/** The case `count` times over, from a0, b0, a1, ... to out0, out1, ... Constant b are built in. */
export function caseModel(
  item: ProductCase,
  arrangement: Arrangement,
  inputs: Inputs,
  count: number,
) {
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
