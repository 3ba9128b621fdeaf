// Reads config.json, and refuses what the decoder would compute wrongly.
import type { Json } from "./files.ts";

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
}

/** Settings of which the decoder implements one value. A file that leaves one out means that. */
const fixed: Json = {
  hidden_act: "silu",
  attention_bias: false,
  mlp_bias: false,
  rope_interleaved: false,
  partial_rotary_factor: 1,
  quantization_config: null,
};

function refuse(field: string, value: unknown, expected: string): never {
  const shown = JSON.stringify(value) ?? "missing";
  throw new Error(`config.json: ${field} is ${shown}; expected ${expected}`);
}

function positive(json: Json, field: string, otherwise?: number): number {
  const value = json[field] ?? otherwise;
  return typeof value === "number" && value > 0 ? value : refuse(field, value, "a number above 0");
}

function count(json: Json, field: string, otherwise?: number): number {
  const value = positive(json, field, otherwise);
  return Number.isInteger(value) ? value : refuse(field, value, "a whole number");
}

function readFrequencies(json: Json, headSize: number): number[] {
  // Transformers 5 moved rope_theta and rope_scaling into rope_parameters.
  const field = json.rope_scaling ? "rope_scaling" : "rope_parameters";
  const rope: Json = { rope_theta: json.rope_theta, ...Object(json[field]) };
  const theta = positive(rope, "rope_theta", 10_000);
  const plain = Array.from({ length: headSize / 2 }, (_, i) => theta ** ((-2 * i) / headSize));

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
  if (json.model_type !== "llama") {
    refuse("model_type", json.model_type, '"llama", the only architecture that is implemented');
  }
  for (const [field, only] of Object.entries(fixed)) {
    if ((json[field] ?? only) === only) continue;
    refuse(field, json[field], `${JSON.stringify(only)}, as nothing else is implemented`);
  }

  const width = count(json, "hidden_size");
  const heads = count(json, "num_attention_heads");
  const kvHeads = count(json, "num_key_value_heads", heads);
  if (heads % kvHeads !== 0) refuse("num_key_value_heads", kvHeads, `a divisor of ${heads} heads`);
  const headSize = count(json, "head_dim", Math.floor(width / heads));
  if (headSize % 2 !== 0) refuse("head_dim", headSize, "an even number");
  return {
    layers: count(json, "num_hidden_layers"),
    width,
    mlpWidth: count(json, "intermediate_size"),
    heads,
    kvHeads,
    headSize,
    vocabulary: count(json, "vocab_size"),
    maxContext: count(json, "max_position_embeddings", 2048),
    epsilon: positive(json, "rms_norm_eps", 1e-6),
    tied: json.tie_word_embeddings === true,
    frequencies: readFrequencies(json, headSize),
  };
}
