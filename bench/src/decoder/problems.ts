// What the decoder asks of wgemm.
import { type Attention, type Dim, type FloatType, type Matmul, type Tensor, upTo } from "wgemm";
import { BLOCK, type MatrixShape, type Model, matrixShapes, type Projection } from "./model.ts";

const f16 = (shape: Dim[], strides?: Dim[]): Tensor => ({ dtype: "f16", shape, strides });

function linear(
  { format }: Model,
  rows: Dim,
  [outputs, inputs]: MatrixShape,
  dtype: FloatType,
): Matmul {
  const common = { op: "matmul", a: f16([rows, inputs]), out: { dtype } } as const;
  if (format === "f16") return { ...common, b: f16([outputs, inputs]), transB: true };
  const blocks = inputs / BLOCK;
  return {
    ...common,
    b: { dtype: "u8", shape: [outputs, blocks, BLOCK / 2] },
    quantization: { scales: f16([outputs, blocks]) },
  };
}

/** One problem serves the prompt and decoding, and so one packing of the weights does. */
export function projection(model: Model, name: Projection): Matmul {
  const shape = matrixShapes(model)[name];
  const rows = upTo(model.chunk);
  const addsToStream = name === "mix" || name === "down";
  return {
    ...linear(model, rows, shape, addsToStream ? "f32" : "f16"),
    constantB: model.format === "f16",
    epilogue: addsToStream ? { addend: { shape: [rows, shape[0]] } } : {},
  };
}

/** Never packed, as the embedding's kernel reads the same bytes. */
export const head = (model: Model) => linear(model, 1, matrixShapes(model).head, "f32");

/** For `count` tokens against `length` in the cache, as `bind`, `resize` and `typicalSizes` take them. */
export function attentionSizes<Size>(model: Model, count: Size, length: Size) {
  const { heads, kvHeads, headSize } = model;
  const cache = { shape: [1, kvHeads, length, headSize] };
  return { q: { shape: [1, heads, count, headSize] }, k: cache, v: cache };
}

/** Strides read the queries token by token, and keep the cache in place as it grows. */
function attention(model: Model, count: Dim, length: Dim): Attention {
  const { width, kvHeads, headSize, context, chunk } = model;
  const { q, k } = attentionSizes(model, count, length);
  const byToken = [chunk * width, headSize, width, 1];
  const cache = f16(k.shape, [kvHeads * context * headSize, context * headSize, headSize, 1]);
  return {
    op: "attention",
    q: f16(q.shape, byToken),
    k: cache,
    v: cache,
    out: { strides: byToken },
    causal: true,
  };
}

/** `count` tokens, against a length that the host gives. */
export function attentionByHostLength(model: Model, count: Dim): Attention {
  return attention(model, count, upTo(model.context));
}

/** One token, which may be any row of the queries, against a length that the GPU reads. */
export function attentionByGpuLength(model: Model): Attention {
  const problem = attention(model, 1, model.context);
  return {
    ...problem,
    q: { ...problem.q, alignment: 128 },
    kvLengths: { dtype: "i32", shape: [1], alignment: 4 },
  };
}
