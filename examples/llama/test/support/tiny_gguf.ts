// A tiny random Llama, as the GGUF file that llama.cpp's converter and quantizer would make.
import { ggufFile, type TensorToWrite, type Value } from "../../../../js/test/node/gguf_writer.ts";
import { type BlockType, blockMakers } from "./blocks.ts";
import { frequencyOf } from "./reference.ts";
import {
  END,
  START,
  type TinyConfig,
  type TinyModel,
  tinyModel,
  tokenizerConfig,
} from "./tiny_model.ts";

const renamings = {
  "model.embed_tokens": "token_embd",
  "model.layers": "blk",
  "model.norm": "output_norm",
  lm_head: "output",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  "self_attn.o_proj": "attn_output",
  "self_attn.": "attn_",
  "mlp.": "ffn_",
  _proj: "",
};

/** Byte-level BPE spells the bytes that are not visible characters as those from U+0100 on. */
export function byteTokens(): string[] {
  let next = 256;
  return Array.from({ length: 256 }, (_, byte) => {
    const isVisible = (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
    return String.fromCharCode(isVisible ? byte : next++);
  });
}

function metadataOf(config: TinyConfig): Record<string, Value> {
  const tokens = [...byteTokens(), "<s>", "</s>"];
  while (tokens.length < config.vocab_size) tokens.push(`[PAD${tokens.length}]`);
  return {
    "general.architecture": "llama",
    "llama.block_count": config.num_hidden_layers,
    "llama.context_length": BigInt(config.max_position_embeddings),
    "llama.embedding_length": config.hidden_size,
    "llama.feed_forward_length": config.intermediate_size,
    "llama.attention.head_count": config.num_attention_heads,
    "llama.attention.head_count_kv": config.num_key_value_heads,
    "llama.attention.key_length": config.head_dim,
    "llama.attention.layer_norm_rms_epsilon": config.rms_norm_eps,
    "llama.rope.freq_base": config.rope_theta,
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": "smollm",
    "tokenizer.ggml.tokens": tokens,
    "tokenizer.ggml.token_type": tokens.map((_, id) => (id < START ? 1 : id <= END ? 3 : 5)),
    "tokenizer.ggml.bos_token_id": START,
    "tokenizer.ggml.eos_token_id": END,
    "tokenizer.chat_template": tokenizerConfig.chat_template,
  };
}

const floats = (name: string, values: Float32Array): TensorToWrite => ({
  name,
  type: "F32",
  shape: [values.length],
  bytes: new Uint8Array(values.buffer),
});

export interface TinyGguf extends TinyModel {
  metadata: Record<string, Value>;
  tensors: TensorToWrite[];
}

/** A matrix takes the first of `types` whose key is in its name. `weights` are as in safetensors. */
export function tinyGguf(
  changes: Partial<TinyConfig> = {},
  types: Record<string, BlockType> = { "": "Q8_0" },
): TinyGguf {
  const { config, weights } = tinyModel("F32", {
    hidden_size: 64,
    intermediate_size: 96,
    head_dim: 16,
    ...changes,
  });
  const makers = blockMakers();
  const size = config.head_dim;
  const tensors = Object.entries(weights).map(([original, { shape, values }]): TensorToWrite => {
    const name = Object.entries(renamings).reduce(
      (text, [from, to]) => text.replace(from, to),
      original,
    );
    if (shape.length === 1) return floats(name, values);
    const [rows, columns] = shape;
    const type = types[Object.keys(types).find((key) => name.includes(key)) ?? ""];
    const bytes: number[] = [];
    for (let row = 0; row < rows; row++) {
      // In Q and K, the rows of a head's two halves alternate.
      const i = row % size;
      const source = /attn_[qk]/.test(name) ? row - i + (i >> 1) + ((i % 2) * size) / 2 : row;
      for (let column = 0; column < columns; ) {
        const block = makers[type](2.5 / Math.sqrt(columns));
        values.set(block.weights, source * columns + column);
        bytes.push(...block.bytes);
        column += block.weights.length;
      }
    }
    return { name, type, shape, bytes: Uint8Array.from(bytes) };
  });
  if (config.rope_scaling) {
    const divisor = (_: number, i: number) =>
      frequencyOf(i, { ...config, rope_scaling: null }) / frequencyOf(i, config);
    tensors.push(floats("rope_freqs.weight", new Float32Array(size / 2).map(divisor)));
  }
  const metadata = metadataOf(config);
  return {
    config,
    weights,
    metadata,
    tensors,
    files: { "model.gguf": ggufFile(metadata, tensors) },
  };
}
