// One step of the same model, with the same weights, as a graph of ONNX Runtime's operators.
import type { onnx } from "onnx-proto";
import { toF16 } from "wgemm";
import { constant, contribNode, encode, node, value } from "../../engines/onnx_graph.ts";
import { BLOCK, EPSILON, type MatrixShape, type Model, matrixShapes } from "../model.ts";
import { randomGain, randomMatrix } from "../random_weights.ts";

/** The logits are searched as rows of this many, as one ArgMax over all would run on one thread. */
const ROW = 256;

export const cacheShape = ({ kvHeads, context, headSize }: Model) => [
  1,
  kvHeads,
  context,
  headSize,
];

/** Each is an input by this name, and an output by this name after "new.". */
export const cacheNames = ({ layers }: Model) =>
  Array.from({ length: layers }, (_, index) => [`keys.${index}`, `values.${index}`]).flat();

class Builder {
  readonly nodes: onnx.INodeProto[] = [];
  readonly constants: onnx.ITensorProto[] = [];

  constructor(readonly model: Model) {}

  /** Gives the name of its first output, as the other methods give that of their result. */
  add(made: onnx.INodeProto): string {
    this.nodes.push(made);
    return made.output?.[0] as string;
  }

  constant(...parts: Parameters<typeof constant>): string {
    this.constants.push(constant(...parts));
    return parts[0];
  }

  sizes(name: string, values: number[]): string {
    const data = BigInt64Array.from(values, BigInt);
    return this.constant(name, "i64", { data, shape: [values.length] });
  }

  gain(name: string): string {
    const data = toF16(randomGain(this.model, name));
    return this.constant(name, "f16", { data, shape: [data.length] });
  }

  /** With the matrix's rows cut into `parts`, each of which has a node of its own. */
  linear(input: string, name: string, shape: MatrixShape, parts = 1): string[] {
    const { b, scales } = randomMatrix(this.model, name, shape);
    const [N, K] = [shape[0] / parts, shape[1]];
    return Array.from({ length: parts }, (_, part) => {
      const id = `${name}.${part}`;
      const cut = (all: Uint32Array) =>
        all.subarray((part * all.length) / parts, ((part + 1) * all.length) / parts);
      const weights = [
        this.constant(`${id}.b`, "u8", { data: cut(b), shape: [N, K / BLOCK, BLOCK / 2] }),
        this.constant(`${id}.scales`, "f16", {
          data: cut(scales as Uint32Array),
          shape: [N, K / BLOCK],
        }),
      ];
      const attributes = { K, N, bits: 4, block_size: BLOCK };
      return this.add(contribNode("MatMulNBits", [input, ...weights], id, attributes));
    });
  }

  /** Adds to the stream, if there is anything to add, and normalizes it. */
  norm(stream: string, addend: string | undefined, gain: string) {
    const epsilon = { float: EPSILON };
    const [normed, sum] = [`${gain}.normed`, `${gain}.sum`];
    if (!addend) {
      this.add(
        node("SimplifiedLayerNormalization", [stream, this.gain(gain)], normed, { epsilon }),
      );
      return { normed, stream };
    }
    const inputs = [stream, addend, this.gain(gain)];
    this.add(
      contribNode("SkipSimplifiedLayerNormalization", inputs, [normed, "", "", sum], { epsilon }),
    );
    return { normed, stream: sum };
  }
}

function addEmbedding(graph: Builder): string {
  const { vocabulary, width } = graph.model;
  const { b, scales } = randomMatrix(graph.model, "embedding.0", [vocabulary, width]);
  const inputs = [
    graph.constant("table", "u8", { data: b, shape: [vocabulary, width / 2] }),
    "token",
    graph.constant("table.scales", "f16", {
      data: scales as Uint32Array,
      shape: [vocabulary, width / BLOCK],
    }),
  ];
  const attributes = { bits: 4, block_size: BLOCK, gather_axis: 0, quantize_axis: 1 };
  return graph.add(contribNode("GatherBlockQuantized", inputs, "embedded", attributes));
}

function addRotations(graph: Builder): string[] {
  const { context, headSize, ropeBase } = graph.model;
  const half = headSize / 2;
  const angle = (at: number) => Math.floor(at / half) * ropeBase ** (-(at % half) / half);
  return (["cos", "sin"] as const).map((name) => {
    const table = Float32Array.from({ length: context * half }, (_, at) => Math[name](angle(at)));
    return graph.constant(name, "f16", { data: toF16(table), shape: [context, half] });
  });
}

/** Q, K and V are one product, and the rotations are part of the attention. */
function addAttention(graph: Builder, index: number, normed: string, rotations: string[]): string {
  const { heads, kvHeads } = graph.model;
  const shapes = matrixShapes(graph.model);
  const cache = [`keys.${index}`, `values.${index}`];
  const qkv = graph.linear(normed, `qkv.${index}`, shapes.qkv);
  const attended = graph.add(
    contribNode(
      "GroupQueryAttention",
      [...qkv, "", "", ...cache, "lastKey", "length", ...rotations],
      [`attended.${index}`, ...cache.map((name) => `new.${name}`)],
      { num_heads: heads, kv_num_heads: kvHeads, do_rotary: 1 },
    ),
  );
  return graph.linear(attended, `mix.${index}`, shapes.mix)[0] as string;
}

/** In the form that the optimizer fuses, with the norm before it, into one node. */
function addFeedForward(graph: Builder, index: number, normed: string): string {
  const shapes = matrixShapes(graph.model);
  const [gate = "", up = ""] = graph.linear(normed, `gateUp.${index}`, shapes.gateUp, 2);
  const sigmoid = graph.add(node("Sigmoid", [gate], `sigmoid.${index}`));
  const silu = graph.add(node("Mul", [gate, sigmoid], `silu.${index}`));
  const gated = graph.add(node("Mul", [silu, up], `gated.${index}`));
  return graph.linear(gated, `down.${index}`, shapes.down)[0] as string;
}

function addArgMax(graph: Builder, logits: string): void {
  const argMax = (name: string, input: string, axis: number) =>
    graph.add(node("ArgMax", [input], name, { axis, keepdims: 1 }));
  // A look-up in a table of multiples, as a Cast from 64 bits would fall to the CPU.
  function times(index: string, count: number, factor: number): string {
    const data = Int32Array.from({ length: count }, (_, i) => i * factor);
    const table = graph.constant(`${index}.table`, "i32", { data, shape: [count] });
    return graph.add(node("Gather", [table, index], `${index}.scaled`));
  }
  const rows = graph.add(node("Reshape", [logits, graph.sizes("shape", [-1, ROW])], "logits"));
  const axes = graph.sizes("axes", [1]);
  const row = argMax("row", graph.add(node("ReduceMax", [rows, axes], "tops", { keepdims: 0 })), 0);
  const column = argMax("column", graph.add(node("Gather", [rows, row], "best")), 1);
  const parts = [times(row, graph.model.vocabulary / ROW, ROW), times(column, ROW, 1)];
  graph.add(node("Add", parts, "next"));
}

export const logitsShape = ({ vocabulary }: Model) => [vocabulary / ROW, ROW];

/** From a token, its position and the caches to `next`, `logits` and the same caches. */
export function stepModel(model: Model): Uint8Array {
  const graph = new Builder(model);
  const rotations = addRotations(graph);
  let stream = addEmbedding(graph);
  let addend: string | undefined;
  for (let index = 0; index < model.layers; ++index) {
    const first = graph.norm(stream, addend, `attentionGain.${index}`);
    const mixed = addAttention(graph, index, first.normed, rotations);
    const second = graph.norm(first.stream, mixed, `feedForwardGain.${index}`);
    stream = second.stream;
    addend = addFeedForward(graph, index, second.normed);
  }
  const { normed } = graph.norm(stream, addend, "lastGain");
  addArgMax(graph, graph.linear(normed, "embedding.0", matrixShapes(model).head)[0] as string);

  const caches = (prefix: string) =>
    cacheNames(model).map((name) => value(prefix + name, "f16", cacheShape(model)));
  const progress = [
    value("token", "i32", [1, 1]),
    value("lastKey", "i32", [1]),
    value("length", "i32", [1]),
  ];
  return encode({
    node: graph.nodes,
    initializer: graph.constants,
    input: [...progress, ...caches("")],
    output: [
      value("next", "i32", [1, 1]),
      value("logits", "f16", logitsShape(model)),
      ...caches("new."),
    ],
  });
}
