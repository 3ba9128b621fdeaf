// Reads config.json or a GGUF file's metadata, and refuses what the decoder would compute wrongly.
import type { Gguf } from "wgemm";
import type { Json } from "./files.ts";
import { type Checkpoint, readFloats } from "./tensor.ts";

export interface Config {
  layers: number;
  width: number;
  mlpWidth: number;
  heads: number;
  kvHeads: number;
  headSize: number;
  vocabulary: number;
  maxContext: number;
  epsilon: number;
  /** The embedding table also gives the logits. */
  tied: boolean;
  /** Of the rotary embedding, in radians a position: one for each pair of a head's elements. */
  frequencies: number[];
  /** GGUF has other names for the tensors, and orders Q's and K's rows so that pairs are neighbours. */
  gguf: boolean;
}

function refuse(field: string, value: unknown, expected: string): never {
  const shown = typeof value === "bigint" ? value : (JSON.stringify(value) ?? "missing");
  throw new Error(`the model's ${field} is ${shown}; expected ${expected}`);
}

function positive(json: Json, field: string, otherwise?: number): number {
  const value = json[field] ?? otherwise;
  return typeof value === "number" && value > 0 ? value : refuse(field, value, "a number above 0");
}

function count(json: Json, field: string, otherwise?: number): number {
  const value = positive(json, field, otherwise);
  return Number.isInteger(value) ? value : refuse(field, value, "a whole number");
}

/** Settings of which the decoder implements one value. A file that leaves one out means that. */
function checkFixed(json: Json, fixed: Json): void {
  for (const [field, only] of Object.entries(fixed)) {
    if ((json[field] ?? only) === only) continue;
    refuse(field, json[field], `${JSON.stringify(only)}, as nothing else is implemented`);
  }
}

function checkLlama(json: Json, field: string): void {
  if (json[field] === "llama") return;
  refuse(field, json[field], '"llama", the only architecture that is implemented');
}

/** The arguments are the names of the fields. */
function readSizes(json: Json, ...[ofWidth, ofHeads, ofKvHeads, ofHeadSize]: string[]) {
  const [width, heads] = [count(json, ofWidth), count(json, ofHeads)];
  const kvHeads = count(json, ofKvHeads, heads);
  if (heads % kvHeads !== 0) refuse(ofKvHeads, kvHeads, `a divisor of ${heads} heads`);
  const headSize = count(json, ofHeadSize, Math.floor(width / heads));
  if (headSize % 2 !== 0 || headSize > 256)
    refuse(ofHeadSize, headSize, "an even number up to 256");
  return { width, heads, kvHeads, headSize };
}

function plainFrequencies(theta: number, headSize: number): number[] {
  return Array.from({ length: headSize / 2 }, (_, i) => theta ** ((-2 * i) / headSize));
}

function readFrequencies(json: Json, headSize: number): number[] {
  // Transformers 5 moved rope_theta and rope_scaling into rope_parameters.
  const field = json.rope_scaling ? "rope_scaling" : "rope_parameters";
  const rope: Json = { rope_theta: json.rope_theta, ...Object(json[field]) };
  const plain = plainFrequencies(positive(rope, "rope_theta", 10_000), headSize);

  const type = rope.rope_type ?? rope.type ?? "default";
  if (type === "default") return plain;
  if (type !== "llama3") refuse(`${field}.rope_type`, type, '"default" or "llama3"');
  // Llama 3 slows the waves that turn only a few times in its original context.
  const factor = positive(rope, "factor");
  const [low, high] = [positive(rope, "low_freq_factor"), positive(rope, "high_freq_factor")];
  const original = count(rope, "original_max_position_embeddings");
  return plain.map((frequency) => {
    const turns = (original * frequency) / (2 * Math.PI);
    const kept = Math.min(1, Math.max(0, (turns - low) / (high - low)));
    return frequency * (kept + (1 - kept) / factor);
  });
}

export function readConfig(json: Json): Config {
  checkLlama(json, "model_type");
  checkFixed(json, {
    hidden_act: "silu",
    attention_bias: false,
    mlp_bias: false,
    rope_interleaved: false,
    partial_rotary_factor: 1,
    quantization_config: null,
  });
  const sizes = readSizes(
    json,
    "hidden_size",
    "num_attention_heads",
    "num_key_value_heads",
    "head_dim",
  );
  return {
    ...sizes,
    layers: count(json, "num_hidden_layers"),
    mlpWidth: count(json, "intermediate_size"),
    vocabulary: count(json, "vocab_size"),
    maxContext: count(json, "max_position_embeddings", 2048),
    epsilon: positive(json, "rms_norm_eps", 1e-6),
    tied: json.tie_word_embeddings === true,
    frequencies: readFrequencies(json, sizes.headSize),
    gguf: false,
  };
}

export async function readGgufConfig(
  { metadata, names, tensor }: Gguf,
  checkpoint: Checkpoint,
): Promise<Config> {
  if (Number(metadata["split.count"]) > 1) {
    refuse(
      "split.count",
      metadata["split.count"],
      'one file, which "llama-gguf-split --merge" makes',
    );
  }
  checkLlama(metadata, "general.architecture");
  const heads = ["head_count", "head_count_kv", "key_length"].map(
    (key) => `llama.attention.${key}`,
  );
  const sizes = readSizes(metadata, "llama.embedding_length", ...heads);
  const { headSize } = sizes;
  checkFixed(metadata, {
    "llama.expert_count": 0,
    "llama.attention.value_length": headSize,
    "llama.rope.dimension_count": headSize,
    "llama.rope.scaling.type": "none",
    "llama.rope.scaling.factor": 1,
    "llama.rope.scale_linear": 1,
  });
  const plain = plainFrequencies(positive(metadata, "llama.rope.freq_base", 10_000), headSize);
  // Llama 3's scaling comes as a divisor for each frequency.
  const divisors = names.includes("rope_freqs.weight")
    ? await readFloats(checkpoint("rope_freqs.weight", headSize / 2))
    : [];
  return {
    ...sizes,
    layers: count(metadata, "llama.block_count"),
    mlpWidth: count(metadata, "llama.feed_forward_length"),
    vocabulary: tensor("token_embd.weight").shape[0],
    maxContext: count(metadata, "llama.context_length"),
    epsilon: positive(metadata, "llama.attention.layer_norm_rms_epsilon"),
    tied: !names.includes("output.weight"),
    frequencies: plain.map((frequency, i) => frequency / (divisors[i] ?? 1)),
    gguf: true,
  };
}
