// A tiny random Llama, as the files that Transformers would save.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { fromBf16, fromF16, toBf16, toF16 } from "wgemm";

/** Its heads are not width / heads long, so that no two sizes can be confused. */
const baseConfig = {
  model_type: "llama",
  hidden_act: "silu",
  hidden_size: 48,
  intermediate_size: 80,
  num_hidden_layers: 2,
  num_attention_heads: 6,
  num_key_value_heads: 2,
  head_dim: 12,
  vocab_size: 264,
  max_position_embeddings: 100,
  rms_norm_eps: 0.01,
  rope_theta: 500,
  rope_scaling: null as null | Record<string, number | string>,
  tie_word_embeddings: false,
};
export type TinyConfig = typeof baseConfig;

/** Tokens 0 to 255 are bytes. The last few logits have no token, as in many real models. */
export const [START, END] = [256, 257];
const hex = (byte: number) => byte.toString(16).toUpperCase().padStart(2, "0");
const tokenizer = {
  added_tokens: [
    { id: START, content: "<s>", special: true, normalized: false },
    { id: END, content: "</s>", special: true, normalized: false },
  ],
  normalizer: null,
  pre_tokenizer: null,
  post_processor: null,
  decoder: { type: "Sequence", decoders: [{ type: "ByteFallback" }, { type: "Fuse" }] },
  model: {
    type: "BPE",
    byte_fallback: true,
    vocab: Object.fromEntries(Array.from({ length: 256 }, (_, byte) => [`<0x${hex(byte)}>`, byte])),
    merges: [],
  },
};
export const tokenizerConfig = {
  bos_token: { content: "<s>" },
  eos_token: "</s>",
  chat_template:
    "{{ bos_token }}{% for m in messages %}{{ m.role }}:{{ m.content }}{{ eos_token }}{% endfor %}" +
    "{% if add_generation_prompt %}>{% endif %}",
};

export const bytesOf = (text: string): number[] => [...Buffer.from(text)];
/** What that template makes of a prompt. */
export const chatTokens = (prompt: string): number[] => [
  START,
  ...bytesOf(`user:${prompt}`),
  END,
  ...bytesOf(">"),
];

export type Dtype = "BF16" | "F16" | "F32";
export type TinyWeights = Record<string, { shape: number[]; values: Float32Array }>;
export type FileMap = Record<string, string | Buffer>;

const formats = {
  BF16: { encode: (x: Float32Array) => toBf16(x), round: (x: Float32Array) => fromBf16(toBf16(x)) },
  F16: { encode: (x: Float32Array) => toF16(x), round: (x: Float32Array) => fromF16(toF16(x)) },
  F32: { encode: (x: Float32Array) => x, round: (x: Float32Array) => x },
};

export function safetensors(weights: TinyWeights, dtype: Dtype): Buffer {
  const header: Record<string, unknown> = { __metadata__: { format: "pt" } };
  let offset = 0;
  const data = Object.entries(weights).map(([name, { shape, values }]) => {
    const bytes = Buffer.from(formats[dtype].encode(values).buffer);
    header[name] = { dtype, shape, data_offsets: [offset, offset + bytes.length] };
    offset += bytes.length;
    return bytes;
  });
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, ...data]);
}

/** Gives numbers from -1 to 1. */
export function seeded(): () => number {
  let seed = 1;
  return () => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 2 ** 31 - 1;
  };
}

function randomWeights(config: TinyConfig, dtype: Dtype): TinyWeights {
  const { hidden_size: width, intermediate_size: mlp, vocab_size: vocabulary } = config;
  const q = config.num_attention_heads * config.head_dim;
  const kv = config.num_key_value_heads * config.head_dim;
  const weights: TinyWeights = {};
  const random = seeded();
  const add = (name: string, ...shape: number[]) => {
    const [rows, columns] = shape;
    // Large enough that the softmax is far from uniform.
    const value = columns ? () => (2.5 * random()) / Math.sqrt(columns) : () => 1 + random() / 2;
    const values = Float32Array.from({ length: rows * (columns ?? 1) }, value);
    weights[`${name}.weight`] = { shape, values: formats[dtype].round(values) };
  };
  add("model.embed_tokens", vocabulary, width);
  for (let i = 0; i < config.num_hidden_layers; i++) {
    const layer = `model.layers.${i}`;
    add(`${layer}.input_layernorm`, width);
    add(`${layer}.self_attn.q_proj`, q, width);
    add(`${layer}.self_attn.k_proj`, kv, width);
    add(`${layer}.self_attn.v_proj`, kv, width);
    add(`${layer}.self_attn.o_proj`, width, q);
    add(`${layer}.post_attention_layernorm`, width);
    add(`${layer}.mlp.gate_proj`, mlp, width);
    add(`${layer}.mlp.up_proj`, mlp, width);
    add(`${layer}.mlp.down_proj`, width, mlp);
  }
  add("model.norm", width);
  if (!config.tie_word_embeddings) add("lm_head", vocabulary, width);
  return weights;
}

export interface TinyModel {
  config: TinyConfig;
  weights: TinyWeights;
  files: FileMap;
}

export function tinyModel(
  dtype: Dtype = "BF16",
  changes: Partial<TinyConfig> = {},
  shards = 1,
): TinyModel {
  const config = { ...baseConfig, ...changes };
  const weights = randomWeights(config, dtype);
  const files: FileMap = {
    "config.json": JSON.stringify(config),
    "tokenizer.json": JSON.stringify(tokenizer),
    "tokenizer_config.json": JSON.stringify(tokenizerConfig),
  };
  const fileOf = (i: number) =>
    shards > 1 ? `model-${i % shards}.safetensors` : "model.safetensors";
  for (let shard = 0; shard < shards; shard++) {
    const part = Object.entries(weights).filter((_, i) => i % shards === shard);
    files[fileOf(shard)] = safetensors(Object.fromEntries(part), dtype);
  }
  if (shards > 1) {
    const weight_map = Object.fromEntries(Object.keys(weights).map((name, i) => [name, fileOf(i)]));
    files["model.safetensors.index.json"] = JSON.stringify({ weight_map });
  }
  return { config, weights, files };
}

/** A folder that lasts as long as the test. */
export function folderWith(files: Partial<FileMap> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "wgemm llama "));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    if (content !== undefined) writeFileSync(join(folder, name), content);
  }
  return folder;
}
