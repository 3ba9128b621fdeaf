// What the decoder asks of wgemm.
import { type Dim, lengthUpTo, type Matmul, type Tensor, upTo } from "wgemm";
import { BLOCK, type MatrixShape, type Model, matrixShapes, type Projection } from "./model.ts";

export type Product = "scores" | "values";

const f16 = (shape: Dim[], strides?: Dim[]): Tensor => ({ dtype: "f16", shape, strides });

function linear({ format }: Model, rows: Dim, [outputs, inputs]: MatrixShape): Matmul {
  const common = { op: "matmul", a: f16([rows, inputs]), out: { dtype: "f32" } } as const;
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
    ...linear(model, rows, shape),
    constantB: model.format === "f16",
    epilogue: addsToStream ? { addend: { shape: [rows, shape[0]] } } : {},
  };
}

/** Never packed, as the embedding's kernel reads the same bytes. */
export const head = (model: Model) => linear(model, 1, matrixShapes(model).head);

/** The heads that share keys and values have an axis of their own, on which the cache broadcasts. */
function attentionShapes<Size>(model: Model, count: Size, length: Size) {
  const { heads, kvHeads, headSize } = model;
  const group = heads / kvHeads;
  return {
    queries: [kvHeads, group, count, headSize],
    shares: [kvHeads, group, count, length],
    cache: [kvHeads, 1, length, headSize],
  };
}

/** For `count` tokens against `length` in the cache, as `bind`, `resize` and `typicalSizes` take them. */
export function attentionSizes(model: Model, count: number, length: number) {
  const { queries, shares, cache } = attentionShapes(model, count, length);
  return {
    scores: { a: { shape: queries }, b: { shape: cache } },
    values: { a: { shape: shares }, b: { shape: cache } },
  };
}

/** One token, against a length that the GPU reads. All lies as at the full length, so is dense. */
export function attentionByGpuLength(model: Model): Record<Product, Matmul> {
  const { queries, shares, cache } = attentionShapes(model, 1, lengthUpTo(model.context));
  return {
    scores: {
      op: "matmul",
      a: f16(queries),
      b: f16(cache),
      transB: true,
      epilogue: { alpha: model.headSize ** -0.5 },
      out: { dtype: "f32" },
    },
    values: { op: "matmul", a: f16(shares), b: f16(cache) },
  };
}

/** `count` tokens, against a length that the host gives. Strides keep all in place as it grows. */
export function attentionByHostLength(model: Model, count: Dim): Record<Product, Matmul> {
  const { heads, kvHeads, headSize, context } = model;
  const { queries, shares, cache } = attentionShapes(model, count, upTo(context));
  // [tokens, heads, columns]
  const byToken = (columns: number) => [(heads / kvHeads) * columns, columns, heads * columns, 1];
  const b = f16(cache, [context * headSize, 0, headSize, 1]);
  return {
    scores: {
      op: "matmul",
      a: f16(queries, byToken(headSize)),
      b,
      transB: true,
      epilogue: { alpha: headSize ** -0.5 },
      out: { dtype: "f32", strides: byToken(context) },
    },
    values: {
      op: "matmul",
      a: f16(shares, byToken(context)),
      b,
      out: { strides: byToken(headSize) },
    },
  };
}
