// The sizes of a Llama-style model.

export interface Config {
  layers: number;
  /** Of the residual stream. A multiple of 64, so that its rows can be bound one by one. */
  width: number;
  /** Of the feed-forward network. A multiple of 32. */
  hidden: number;
  heads: number;
  /** Each serves `heads / kvHeads` heads of queries. */
  kvHeads: number;
  vocabulary: number;
  ropeBase: number;
}

export const configs = {
  llama1b: {
    layers: 16,
    width: 2048,
    hidden: 8192,
    heads: 32,
    kvHeads: 8,
    vocabulary: 128256,
    ropeBase: 5e5,
  },
  smol135: {
    layers: 30,
    width: 576,
    hidden: 1536,
    heads: 9,
    kvHeads: 3,
    vocabulary: 49152,
    ropeBase: 1e5,
  },
  tiny: {
    layers: 2,
    width: 192,
    hidden: 320,
    heads: 6,
    kvHeads: 2,
    vocabulary: 1280,
    ropeBase: 1e4,
  },
} satisfies Record<string, Config>;

export const formats = ["q4", "f16"] as const;
/** 4-bit weights to one scale. */
export const BLOCK = 32;
/** Of RMSNorm. */
export const EPSILON = 1e-5;

export interface Choices {
  format: (typeof formats)[number];
  /** The most tokens that the cache holds. */
  context: number;
  /** The most tokens of a prompt in one step. */
  chunk: number;
}

export interface Model extends Config, Choices {
  headSize: number;
  /** The embedding, which is also the head's weights, is cut by rows to fit a binding. */
  shards: number;
}

export function fitModel(
  config: Config,
  choices: Choices,
  limits: Pick<GPUSupportedLimits, "maxStorageBufferBindingSize" | "maxBufferSize">,
): Model {
  const { width, hidden, heads, vocabulary } = config;
  const { format, context } = choices;
  const maxBytes = Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize);
  const embeddingBytes = vocabulary * width * (format === "q4" ? 0.5 : 2);
  const widestRowBytes = Math.max(4 * width, 2 * 2 * hidden);
  return {
    ...config,
    format,
    context,
    chunk: Math.min(choices.chunk, context, Math.floor(maxBytes / widestRowBytes)),
    headSize: width / heads,
    // A power of two gives equal shards, which share one problem.
    shards: 2 ** Math.max(0, Math.ceil(Math.log2(embeddingBytes / maxBytes))),
  };
}

export type MatrixShape = readonly [outputs: number, inputs: number];

export const projections = ["qkv", "mix", "gateUp", "down"] as const;
export type Projection = (typeof projections)[number];

export function matrixShapes(model: Model): Record<Projection | "head", MatrixShape> {
  const { width, hidden, heads, kvHeads, headSize, vocabulary, shards } = model;
  return {
    qkv: [(heads + 2 * kvHeads) * headSize, width],
    mix: [width, width],
    gateUp: [2 * hidden, width],
    down: [width, hidden],
    head: [vocabulary / shards, width],
  };
}
