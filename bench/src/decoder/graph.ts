// The model, as a list of commands.
import type { Operand } from "wgemm";
import { type Attention, byGpuLength } from "./attention.ts";
import { type Buffers, F16, F32, LENGTH_OFFSET } from "./buffers.ts";
import type { Command } from "./gpu.ts";
import { type Kernels, workgroupsFor } from "./kernels.ts";
import { type Model, matrixShapes, type Projection } from "./model.ts";
import type { Products } from "./products.ts";
import type { ReadyWeights } from "./weights.ts";

export interface Parts {
  model: Model;
  products: Products;
  kernels: Kernels;
  weights: ReadyWeights;
  buffers: Buffers;
  scratch: GPUBuffer;
}

/** In order. The names are for profiles. */
export type Commands = [name: string, command: Command][];

/** For one token, at whatever length the cache then has. */
export function tokenAttention({ products, buffers }: Parts): Attention {
  return byGpuLength(products.attention, { buffer: buffers.progress, offset: LENGTH_OFFSET });
}

function bindLayer(parts: Parts, index: number, count: number, attention: Attention): Commands {
  const { model, products, kernels, weights, buffers, scratch } = parts;
  const { progress, rotations, stream, normed, qkv, queries } = buffers;
  const { attended, midstream, gateUp, gated } = buffers;
  const layer = weights.layers[index] as ReadyWeights["layers"][number];
  const { keys, values } = buffers.caches[index] as Buffers["caches"][number];
  const shapes = matrixShapes(model);

  // Past the last layer's cache only the last token counts, and it goes on as the first row.
  const kept = index === model.layers - 1 ? 1 : count;
  const skipped = (count - kept) * model.width;
  const q = { buffer: queries, offset: F16 * skipped };
  const residual = { buffer: stream, offset: F32 * skipped };
  const operands = { q, k: { buffer: keys }, v: { buffer: values }, out: attended, scratch };

  function project(name: Projection, input: GPUBuffer, out: GPUBuffer, addend?: Operand) {
    const a = { buffer: input, shape: [name === "qkv" ? count : kept, shapes[name][1]] };
    return products[name].bind({ a, ...layer[name], addend, out, scratch });
  }
  const ropeGroups = workgroupsFor(shapes.qkv[0] / 4);
  return [
    ["norm", kernels.norm([stream, layer.attentionGain, normed], count)],
    ["qkv", project("qkv", normed, qkv)],
    ["rope", kernels.rope([progress, qkv, rotations, queries, keys, values], ropeGroups, count)],
    ["attention", (kept < count ? tokenAttention(parts) : attention).bind(operands)],
    ["mix", project("mix", attended, midstream, residual)],
    ["norm", kernels.norm([midstream, layer.feedForwardGain, normed], kept)],
    ["gateUp", project("gateUp", normed, gateUp)],
    ["swiglu", kernels.swiglu([gateUp, gated], workgroupsFor(model.hidden / 8), kept)],
    ["down", project("down", gated, stream, midstream)],
  ];
}

/** Takes `count` tokens through every layer, which adds them to the cache. It binds one at a time. */
export function* bindLayers(parts: Parts, count: number, attention: Attention): Iterable<Commands> {
  const { model, kernels, weights, buffers } = parts;
  const { progress, tokens, stream } = buffers;
  yield weights.embedding.map(({ firstToken, b, scales }) => {
    const bindings = [progress, tokens, firstToken, stream, b, ...(scales ? [scales] : [])];
    return ["embed", kernels.embed(bindings, workgroupsFor(model.width / 2), count)];
  });
  for (const index of weights.layers.keys()) yield bindLayer(parts, index, count, attention);
}

/** Picks the token that follows the last of those, and moves on to it. */
export function bindHead(parts: Parts): Commands {
  const { model, products, kernels, weights, buffers, scratch } = parts;
  const { progress, tokens, stream, normed, logits, shortlist } = buffers;
  const head: Commands = weights.embedding.map(({ b, scales }, shard) => {
    const out = { buffer: logits, offset: (shard * logits.size) / model.shards };
    return ["head", products.head.bind({ a: normed, b, scales, out, scratch })];
  });
  return [
    ["norm", kernels.norm([stream, weights.lastGain, normed], 1)],
    ...head,
    ["argmax", kernels.shortlist([logits, shortlist], workgroupsFor(model.vocabulary / 4))],
    ["argmax", kernels.argmax([shortlist, tokens, progress], 1)],
  ];
}
