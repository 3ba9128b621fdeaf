// All that a step writes. It is allocated once, for the longest chunk and the full cache.
import { createStorage, upload } from "./gpu.ts";
import { workgroupsFor } from "./kernels.ts";
import { type Model, matrixShapes } from "./model.ts";

export const F16 = 2;
export const F32 = 4;
export const U32 = 4;

/** Where `length` lies in `progress`. */
export const LENGTH_OFFSET = U32;

/** As rope.wgsl reads them. WGSL's own `sin` and `cos` are only accurate for small angles. */
export function rotationsOf({ context, headSize, ropeBase }: Model) {
  const table = new Float32Array(context * headSize);
  for (let column = 0; column < headSize / 2; ++column) {
    const frequency = ropeBase ** ((-2 * column) / headSize);
    for (let position = 0; position < context; ++position) {
      const at = position * headSize + 2 * column - (column % 2);
      table[at] = Math.cos(position * frequency);
      table[at + 2] = Math.sin(position * frequency);
    }
  }
  return table;
}

export type Buffers = ReturnType<typeof createBuffers>;

export function createBuffers(device: GPUDevice, model: Model) {
  const { width, hidden, kvHeads, headSize, vocabulary, context, chunk } = model;
  const create = (label: string, bytes: number) => createStorage(device, label, bytes);
  const cacheBytes = F16 * kvHeads * context * headSize;
  return {
    /** `Progress` of common.wgsl. */
    progress: create("progress", 2 * U32),
    /** The step that fills the cache still gives a token. */
    tokens: create("tokens", U32 * (context + 1)),
    rotations: upload(device, "rotations", rotationsOf(model)),
    caches: Array.from({ length: model.layers }, () => ({
      keys: create("keys", cacheBytes),
      values: create("values", cacheBytes),
    })),
    stream: create("stream", F32 * chunk * width),
    /** The stream after attention. Adding in place would take more shaders. */
    midstream: create("midstream", F32 * chunk * width),
    normed: create("normed", F16 * chunk * width),
    qkv: create("qkv", F16 * chunk * matrixShapes(model).qkv[0]),
    queries: create("queries", F16 * chunk * width),
    attended: create("attended", F16 * chunk * width),
    gateUp: create("gateUp", F16 * chunk * 2 * hidden),
    gated: create("gated", F16 * chunk * hidden),
    logits: create("logits", F32 * vocabulary),
    shortlist: create("shortlist", (F32 + U32) * workgroupsFor(vocabulary / 4)),
  };
}
