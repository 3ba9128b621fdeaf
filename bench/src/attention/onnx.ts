// Attention on ONNX Runtime's WebGPU provider. The standard `Attention` would fall to the CPU.
import type { Tensor as OrtTensor } from "onnxruntime-node";
import type { Data, Tensor } from "../engines/inputs.ts";
import { contribNode, encode, value } from "../engines/onnx_graph.ts";
import { free, type Sessions } from "../engines/onnx_session.ts";
import type { Loaded } from "../engines/peer.ts";
import { type AttentionCase, flopsOf, kvHeadsOf } from "../suite.ts";
import type { AttentionInputs } from "./problem.ts";

const MULTI_HEAD = "MultiHeadAttention";
/** With keys and values as [1, heads, keys, head size]. */
const BY_HEAD = "MultiHeadAttention, keys by head";
/** On a cache that is both its past and its present, so that it is not copied. */
const GROUPED = "GroupQueryAttention";

export function operatorsFor(item: AttentionCase): string[] {
  if (item.causal) return kvHeadsOf(item) === item.heads ? [MULTI_HEAD, GROUPED] : [GROUPED];
  // GroupQueryAttention is always causal, which hides nothing from a single query.
  return [MULTI_HEAD, BY_HEAD, ...(item.queries === 1 ? [GROUPED] : [])];
}

/** From [outer, inner, size] to [inner, outer, size], of the last `kept` along the inner axis. */
function swapped(data: Data, outer: number, size: number, kept?: number): Data {
  const inner = data.length / outer / size;
  const count = kept ?? inner;
  const result = data.slice(0, count * outer * size);
  for (let i = 0; i < outer; ++i) {
    for (let j = 0; j < count; ++j) {
      const from = ((i + 1) * inner - count + j) * size;
      result.set(data.subarray(from, from + size), (j * outer + i) * size);
    }
  }
  return result;
}

/** One node's inputs on the GPU in their order, and how many heads it is told of. */
function pose(item: AttentionCase, operator: string, { q, k, v }: AttentionInputs) {
  const { queries, headSize } = item;
  const kvHeads = kvHeadsOf(item);
  const byToken = ({ data }: Tensor, heads: number, kept?: number): Tensor => {
    const rows = swapped(data, heads, headSize, kept);
    return { data: rows, shape: [1, rows.length / heads / headSize, heads * headSize] };
  };
  if (operator === GROUPED) {
    const added = { k: byToken(k, kvHeads, queries), v: byToken(v, kvHeads, queries) };
    const tensors = { q: byToken(q, item.heads), ...added, keys: k, values: v };
    return { heads: item.heads, tensors };
  }
  // It has no groups, so the heads that share keys become more queries of one head.
  const cache =
    operator === BY_HEAD ? { k, v } : { k: byToken(k, kvHeads), v: byToken(v, kvHeads) };
  return { heads: kvHeads, tensors: { q: byToken(q, kvHeads), ...cache } };
}

/** The case `count` times over. Each name ends in its node's number. */
function modelOf(
  item: AttentionCase,
  operator: string,
  { heads, tensors }: ReturnType<typeof pose>,
  count: number,
) {
  const ids = Array.from({ length: count }, (_, id) => id);
  const isGrouped = operator === GROUPED;
  const outputs = ["out", ...(isGrouped ? ["newKeys", "newValues"] : [])];
  const lengths = isGrouped ? [value("lastKey", "i32", [1]), value("length", "i32", [])] : [];
  const attributes: Record<string, number> = isGrouped
    ? { num_heads: heads, kv_num_heads: kvHeadsOf(item) }
    : { num_heads: heads, unidirectional: Number(item.causal ?? false) };
  const nodeOf = (id: number) =>
    contribNode(
      isGrouped ? GROUPED : MULTI_HEAD,
      [...Object.keys(tensors).map((name) => name + id), ...lengths.map(({ name }) => `${name}`)],
      outputs.map((name) => name + id),
      attributes,
    );
  const inputsOf = (id: number) =>
    Object.entries(tensors).map(([name, { shape }]) => value(name + id, item.dtype, shape));
  return encode({
    node: ids.map(nodeOf),
    input: [...ids.flatMap(inputsOf), ...lengths],
    output: ids.flatMap((id) => outputs.map((name) => value(name + id, item.dtype))),
  });
}

export async function loadAttention(
  sessions: Sessions,
  item: AttentionCase,
  operator: string,
  inputs: AttentionInputs,
): Promise<Loaded> {
  const { dtype, keys, headSize } = item;
  const posed = pose(item, operator, inputs);
  // A run has a cost of its own, which a real model spreads over many nodes.
  const nodes = flopsOf(item) < 1e10 ? 16 : 1;
  const session = await sessions.create(modelOf(item, operator, posed, nodes));

  const { q } = posed.tensors;
  const blank = { data: q.data.slice().fill(0), shape: q.shape };
  const onGpu: Record<string, OrtTensor> = {};
  for (const [name, tensor] of Object.entries({ ...posed.tensors, out: blank })) {
    onGpu[name] = await sessions.upload(tensor, dtype);
  }
  const all: Record<string, OrtTensor | undefined> = {
    ...onGpu,
    newKeys: onGpu.keys,
    newValues: onGpu.values,
    lastKey: new sessions.ort.Tensor("int32", [keys - 1], [1]),
    length: new sessions.ort.Tensor("int32", [keys], []),
  };
  const tensorsFor = (names: readonly string[]) =>
    Object.fromEntries(names.map((name) => [name, all[name.replace(/\d+$/, "")] as OrtTensor]));
  const [feeds, fetches] = [tensorsFor(session.inputNames), tensorsFor(session.outputNames)];
  return {
    async start(count) {
      const runs = Math.ceil(count / nodes);
      for (let run = 0; run < runs; ++run) await session.run(feeds, fetches);
      return runs * nodes;
    },
    finish: () => sessions.finish(),
    async read() {
      await session.run(feeds, fetches);
      const byToken = await sessions.download(onGpu.out as OrtTensor, dtype);
      return swapped(byToken, q.shape[1] as number, headSize);
    },
    dispose() {
      free(Object.values(onGpu));
      return session.release();
    },
  };
}
