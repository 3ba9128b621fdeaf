// The model, as a list of commands.
import type { Attention } from "./attention.ts";
import { type Buffers, F32 } from "./buffers.ts";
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

/** Takes `count` tokens through every layer, which adds them to the cache. */
export function bindLayers(parts: Parts, count: number, attention: Attention): Command[] {
  const { model, products, kernels, weights, buffers, scratch } = parts;
  const { progress, tokens, rotations, stream, normed, qkv, queries } = buffers;
  const { scores, shares, attended, midstream, gateUp, gated } = buffers;
  const shapes = matrixShapes(model);

  const embed = weights.embedding.map(({ firstToken, b, scales }) => {
    const bindings = [progress, tokens, firstToken, stream, b, ...(scales ? [scales] : [])];
    return kernels.embed(bindings, workgroupsFor(model.width / 2), count);
  });
  const layers = weights.layers.flatMap((layer, index) => {
    const { keys, values } = buffers.caches[index] as Buffers["caches"][number];
    function project(name: Projection, input: GPUBuffer, out: GPUBuffer, addend?: GPUBuffer) {
      const a = { buffer: input, shape: [count, shapes[name][1]] };
      return products[name].bind({ a, ...layer[name], addend, out, scratch });
    }
    const ropeGroups = workgroupsFor(shapes.qkv[0] / 4);
    return [
      kernels.norm([stream, layer.attentionGain, normed], count),
      project("qkv", normed, qkv),
      kernels.rope([progress, qkv, rotations, queries, keys, values], ropeGroups, count),
      attention.bind("scores", { a: queries, b: keys, out: scores }),
      kernels.softmax([progress, scores, shares], model.heads, count),
      attention.bind("values", { a: shares, b: values, out: attended }),
      project("mix", attended, midstream, stream),
      kernels.norm([midstream, layer.feedForwardGain, normed], count),
      project("gateUp", normed, gateUp),
      kernels.swiglu([gateUp, gated], workgroupsFor(model.hidden / 2), count),
      project("down", gated, stream, midstream),
    ];
  });
  return [...embed, ...layers];
}

/** Picks the token that follows the last of those `count`, and moves on to it. */
export function bindHead(parts: Parts, count: number): Command[] {
  const { model, products, kernels, weights, buffers, scratch } = parts;
  const { progress, tokens, stream, normed, logits, shortlist } = buffers;
  const lastRow = { buffer: stream, offset: F32 * (count - 1) * model.width };
  return [
    kernels.norm([lastRow, weights.lastGain, normed], 1),
    ...weights.embedding.map(({ b, scales }, shard) => {
      const out = { buffer: logits, offset: (shard * logits.size) / model.shards };
      return products.head.bind({ a: normed, b, scales, out, scratch });
    }),
    kernels.shortlist([logits, shortlist], workgroupsFor(model.vocabulary / 4)),
    kernels.argmax([shortlist, tokens, progress], 1),
  ];
}
