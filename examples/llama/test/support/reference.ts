// Llama's forward pass in float64, with no cache. It shares no code with the decoder.
import { chatTokens, END, type TinyConfig, type TinyModel } from "./tiny_model.ts";

const dot = (a: number[], b: ArrayLike<number>) => a.reduce((sum, x, i) => sum + x * b[i], 0);
const plus = (a: number[], b: number[]) => a.map((x, i) => x + b[i]);

export function frequencyOf(
  pair: number,
  { rope_theta, head_dim, rope_scaling }: TinyConfig,
): number {
  const frequency = 1 / rope_theta ** ((2 * pair) / head_dim);
  if (!rope_scaling) return frequency;
  const scaling = rope_scaling as Record<string, number>;
  const { factor, low_freq_factor: low, high_freq_factor: high } = scaling;
  const context = scaling.original_max_position_embeddings;
  const wavelength = (2 * Math.PI) / frequency;
  if (wavelength < context / high) return frequency;
  if (wavelength > context / low) return frequency / factor;
  const blend = (context / wavelength - low) / (high - low);
  return ((1 - blend) * frequency) / factor + blend * frequency;
}

/** The logits after each token. */
export function referenceLogits({ config, weights }: TinyModel, tokens: number[]): number[][] {
  const { head_dim: size, num_attention_heads: heads, num_key_value_heads: kvHeads } = config;
  const row = (name: string, i: number) => {
    const { shape, values } = weights[`${name}.weight`];
    return values.subarray(i * shape[1], (i + 1) * shape[1]);
  };
  const linear = (name: string, x: number[]) =>
    Array.from({ length: weights[`${name}.weight`].shape[0] }, (_, i) => dot(x, row(name, i)));
  const norm = (name: string, x: number[]) => {
    const rms = Math.sqrt(dot(x, x) / x.length + config.rms_norm_eps);
    return x.map((value, i) => (value / rms) * weights[`${name}.weight`].values[i]);
  };
  const rotate = (x: number[], position: number) =>
    x.map((value, i) => {
      const angle = position * frequencyOf(i % (size / 2), config);
      const partner = i % size < size / 2 ? -x[i + size / 2] : x[i - size / 2];
      return value * Math.cos(angle) + partner * Math.sin(angle);
    });
  const headOf = (x: number[], head: number) => x.slice(head * size, (head + 1) * size);
  const attend = (query: number[], keys: number[][], values: number[][]) =>
    Array.from({ length: heads }, (_, head) => {
      const kv = Math.floor(head / (heads / kvHeads));
      const shares = keys.map((key) =>
        Math.exp(dot(headOf(query, head), headOf(key, kv)) / Math.sqrt(size)),
      );
      const total = shares.reduce((a, b) => a + b);
      return Array.from(
        { length: size },
        (_, i) =>
          dot(
            shares,
            values.map((value) => value[kv * size + i]),
          ) / total,
      );
    }).flat();

  let stream = tokens.map((token) => [...row("model.embed_tokens", token)]);
  for (let i = 0; i < config.num_hidden_layers; i++) {
    const layer = `model.layers.${i}`;
    const normed = stream.map((x) => norm(`${layer}.input_layernorm`, x));
    const [q, k, v] = ["q", "k", "v"].map((name) =>
      normed.map((x) => linear(`${layer}.self_attn.${name}_proj`, x)),
    );
    const keys = k.map(rotate);
    stream = stream.map((before, t) => {
      const attended = attend(rotate(q[t], t), keys.slice(0, t + 1), v);
      const x = plus(before, linear(`${layer}.self_attn.o_proj`, attended));
      const h = norm(`${layer}.post_attention_layernorm`, x);
      const up = linear(`${layer}.mlp.up_proj`, h);
      const gated = linear(`${layer}.mlp.gate_proj`, h).map(
        (g, j) => (g / (1 + Math.exp(-g))) * up[j],
      );
      return plus(x, linear(`${layer}.mlp.down_proj`, gated));
    });
  }
  const head = config.tie_word_embeddings ? "model.embed_tokens" : "lm_head";
  return stream.map((x) => linear(head, norm("model.norm", x)));
}

/** The greedy answer to a prompt. */
export function referenceAnswer(model: TinyModel, prompt: string, maxTokens = Infinity) {
  const chat = chatTokens(prompt);
  const tokens: number[] = [];
  while (tokens.length < Math.min(maxTokens, model.config.max_position_embeddings - chat.length)) {
    const [logits] = referenceLogits(model, [...chat, ...tokens]).slice(-1);
    const token = logits.indexOf(Math.max(...logits));
    if (token === END) break;
    tokens.push(token);
  }
  return { tokens, text: Buffer.from(tokens.filter((token) => token < 256)).toString() };
}
