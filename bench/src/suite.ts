// The cases of suite.json, attention.json and weights.json, and what follows from their sizes.
import type { FloatType, Layout, Precision } from "wgemm";
import attentionRows from "../attention.json" with { type: "json" };
import rows from "../suite.json" with { type: "json" };
import weightsRows from "../weights.json" with { type: "json" };
import { bitsPerWeight, LARGEST_BLOCK, type WeightFormat } from "./weights/formats.ts";

/** On an H100 or H200. */
export interface Target {
  floor: number;
  aim: number;
}

interface Common {
  id: string;
  dtype: FloatType;
  /** By engine: its speed over that of cuBLAS, cuDNN or PyTorch's attention, or over its `baseline`. */
  targets?: Record<string, Target>;
  /** TFLOP/s in Chromium with its stock features, with neither tuning nor calibration. */
  browserTarget?: Target;
  /** The id of the case that it is compared with, or `pytorch` for the same case on that engine. */
  baseline?: string;
  /** In the suite, by engine: its speed over that of the same engine on the `baseline`. */
  baselineTargets?: Record<string, Target>;
  /** What wgemm is allowed. The other engines run the case as they would without it. */
  precision?: Pick<Precision, "f16Sums" | "splitF32" | "winograd">;
  /** The C++ programs start afresh for each case, so unless asked they run only these. */
  native?: boolean;
  /** In a search for cliffs: the case that this one was stepped from, and how. */
  stepped?: { from: string; step: string };
}

export interface MatmulCase extends Common {
  op: "matmul";
  m: number;
  n: number;
  k: number;
  batch?: number;
  transB?: boolean;
  constant?: boolean;
  bits?: 4;
}

/** Its b is [N, K]. Against i8 weights, a is i8 too and the output is i32, whatever `dtype` says. */
export interface WeightsCase extends MatmulCase {
  format: WeightFormat;
  /** Where the report shows it. */
  table: "formats" | "products" | "gated";
  /** SwiGLU, with the gates in the first half of N. */
  gated?: boolean;
  int8Inputs?: boolean;
}

/** Square images and constant square filters, with pads of just under half the filter. */
export interface ConvCase extends Common {
  op: "conv2d";
  batch: number;
  size: number;
  inputs: number;
  outputs: number;
  filter: number;
  stride?: number;
  depthwise?: boolean;
  /** Of the images that wgemm is given. Defaults to NHWC. */
  layout?: Layout;
  /** Its output is `stride` times as large as the image. */
  transposed?: boolean;
}

/** With a batch of one. A causal mask puts the last query on the last key. */
export interface AttentionCase extends Common {
  op: "attention";
  heads: number;
  /** Defaults to `heads`. */
  kvHeads?: number;
  queries: number;
  keys: number;
  headSize: number;
  causal?: boolean;
}

export type ProductCase = MatmulCase | ConvCase;
export type Case = ProductCase | AttentionCase;

export const suite = rows as ProductCase[];
export const attentionCases = attentionRows as AttentionCase[];
export const weightsCases = weightsRows.map(
  (row) => ({ op: "matmul", dtype: "f16", ...row }) as WeightsCase,
);

/** Quantized codes to a scale. */
export const BLOCK_SIZE = 32;

export const groupsOf = (conv: ConvCase) => (conv.depthwise ? conv.inputs : 1);
export const padOf = (conv: ConvCase) => (conv.filter - 1) >> 1;
export const outputSizeOf = (conv: ConvCase) =>
  conv.transposed ? conv.size * (conv.stride ?? 1) : Math.ceil(conv.size / (conv.stride ?? 1));
export const kvHeadsOf = (item: AttentionCase) => item.kvHeads ?? item.heads;
export const isConstant = (item: ProductCase) => item.op === "conv2d" || item.constant === true;
export const isQuantized = (item: Case) => item.op === "matmul" && item.bits !== undefined;
export const isWeightsCase = (item: Case): item is WeightsCase => "format" in item;

/** Along each axis, a transposed convolution's taps are shared out among so many outputs. */
const phasesOf = (conv: ConvCase) => (conv.transposed && conv.stride) || 1;

/** How many products are summed into one output. */
export function termsOf(item: ProductCase): number {
  if (item.op === "matmul") return item.k;
  return (item.inputs / groupsOf(item)) * (item.filter / phasesOf(item)) ** 2;
}

/** How many keys each query sees. */
export function keysSeenIn({ queries, keys, causal }: AttentionCase): number[] {
  return Array.from({ length: queries }, (_, query) => (causal ? keys - query : keys));
}

export function flopsOf(item: Case): number {
  if (item.op === "attention") {
    return 4 * item.heads * item.headSize * keysSeenIn(item).reduce((sum, keys) => sum + keys);
  }
  const outputs = item.op === "matmul" ? item.m * item.n : outputSizeOf(item) ** 2 * item.outputs;
  return 2 * (item.batch ?? 1) * outputs * termsOf(item);
}

/** With the scales of a case that has a `format`. */
export function weightBytesOf(item: ProductCase): number {
  const bits = isWeightsCase(item)
    ? bitsPerWeight(item.format)
    : (item.op === "matmul" && item.bits) || (item.dtype === "f16" ? 16 : 32);
  return (
    ((item.op === "matmul" ? item.n : item.outputs * phasesOf(item) ** 2) * termsOf(item) * bits) /
    8
  );
}

/** Among how many copies of the weights an engine takes turns, so that none is in the cache. */
export function copiesOf(item: Case): number {
  const CACHE_BYTES = 64e6;
  const MAX_COPIES = 32;
  if (item.op === "attention" || !isConstant(item)) return 1;
  const bytes = weightBytesOf(item);
  // Weights this small would stay in the cache even so.
  if (bytes * MAX_COPIES < CACHE_BYTES) return 1;
  return Math.min(MAX_COPIES, Math.ceil((2.5 * CACHE_BYTES) / bytes));
}

export function titleOf(item: Case): string {
  if (item.op === "attention") {
    const { dtype, heads, kvHeads, queries, keys, headSize, causal } = item;
    return [
      `${dtype} ${heads}×${queries}×${headSize}`,
      ...(keys === queries ? [] : [`${keys} keys`]),
      ...(kvHeads ? [`${kvHeads} KV heads`] : []),
      ...(causal ? ["causal"] : []),
    ].join(", ");
  }
  if (isWeightsCase(item)) {
    return [
      `${item.format} ${item.m}×${item.n}×${item.k}${item.constant ? "*" : ""}`,
      ...(item.gated ? ["gated"] : []),
      ...(item.int8Inputs ? ["int8Inputs"] : []),
    ].join(", ");
  }
  return [productTitleOf(item), ...Object.keys(item.precision ?? {})].join(", ");
}

function productTitleOf(item: ProductCase): string {
  if (item.op === "matmul") {
    const type = item.bits ? `${item.bits}-bit` : item.dtype;
    const batch = item.batch ? `${item.batch} of ` : "";
    return `${type} ${batch}${item.m}×${item.n}×${item.k}${item.constant ? "*" : ""}`;
  }
  const kind = item.transposed ? "transposed" : item.depthwise ? "depthwise" : "conv";
  const filter = `${kind} ${item.filter}x${item.filter}`;
  const stride = item.stride ? `, stride ${item.stride}` : "";
  const channels = item.depthwise ? item.inputs : `${item.inputs} to ${item.outputs}`;
  const layout = item.layout === "nchw" ? ", NCHW" : "";
  return `${item.dtype} ${filter}${stride}: ${item.batch}×${item.size}×${item.size}, ${channels}${layout}`;
}

/** The case with its sizes about `factor` times smaller, and as far from a multiple of 32 as before. */
export function shrunk(item: Case, factor: number): Case {
  const side = (size: number) => {
    const aligned = 32 * Math.round(size / 32);
    return Math.min(size, 32 * Math.ceil(aligned / 32 / factor) + size - aligned);
  };
  if (item.op === "attention") {
    const kvHeads = Math.min(kvHeadsOf(item), Math.max(2, Math.ceil(kvHeadsOf(item) / factor)));
    const heads = (kvHeads * item.heads) / kvHeadsOf(item);
    const tokens = { queries: side(item.queries), keys: side(item.keys) };
    return { ...item, ...(item.kvHeads && { kvHeads }), heads, ...tokens };
  }
  const batch = Math.ceil((item.batch ?? 1) / factor);
  if (item.op === "matmul") {
    // Whole blocks of any format, so that a case and its baseline keep the same K.
    const step = isWeightsCase(item) ? LARGEST_BLOCK : 1;
    return {
      ...item,
      ...(item.batch && { batch }),
      m: side(item.m),
      n: side(item.n),
      k: step * Math.ceil(side(item.k) / step),
    };
  }
  const root = Math.sqrt(factor);
  const channels = (count: number) => Math.min(count, 32 * Math.ceil(count / 32 / root));
  const size = Math.ceil(item.size / root);
  return { ...item, batch, size, inputs: channels(item.inputs), outputs: channels(item.outputs) };
}
