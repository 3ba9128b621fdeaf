// A case of attention as a wgemm problem, and random operands for the engines that need them.
import { type Attention, type Shape, verify } from "wgemm";
import { type Data, randomTensor, type Tensor } from "../engines/inputs.ts";
import { relativeError, SAMPLES } from "../results.ts";
import { type AttentionCase, kvHeadsOf } from "../suite.ts";

/** Each is dense, as [1, heads, tokens, head size]. */
export type AttentionInputs = Record<"q" | "k" | "v", Tensor>;

function shapesOf(item: AttentionCase): Record<"q" | "k" | "v", Shape> {
  const cache = [1, kvHeadsOf(item), item.keys, item.headSize];
  return { q: [1, item.heads, item.queries, item.headSize], k: cache, v: cache };
}

export function attentionOf(item: AttentionCase): Attention {
  const { dtype, causal = false } = item;
  const { q, k, v } = shapesOf(item);
  const tensor = (shape: Shape) => ({ dtype, shape });
  return { op: "attention", q: tensor(q), k: tensor(k), v: tensor(v), causal };
}

export function randomAttentionInputs(item: AttentionCase): AttentionInputs {
  const { q, k, v } = shapesOf(item);
  const tensor = (shape: Shape) => randomTensor(item.dtype, shape);
  return { q: tensor(q), k: tensor(k), v: tensor(v) };
}

/** Against float64. `data` lies as q does. */
export async function attentionError(item: AttentionCase, inputs: AttentionInputs, data: Data) {
  const out = { data, shape: inputs.q.shape };
  const { maxError } = await verify(attentionOf(item), { ...inputs, out }, SAMPLES);
  return relativeError(item, maxError);
}
