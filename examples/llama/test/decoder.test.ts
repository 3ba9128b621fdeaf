// The decoder's logits against float64.
import { expect, onTestFinished, test } from "vitest";
import { createContext, requestDevice } from "wgemm";
import { lavapipe } from "../../../js/test/node/dawn.ts";
import { CHUNK } from "../src/kernels.ts";
import { answer, loadDecoder, openGgufModel, openModel } from "../src/llama.ts";
import { diskFiles } from "../src/node/disk.ts";
import { referenceLogits } from "./support/reference.ts";
import { tinyGguf } from "./support/tiny_gguf.ts";
import { type FileMap, folderWith, safetensors, tinyModel } from "./support/tiny_model.ts";

const gpu = lavapipe();

async function load(files: FileMap, defaultLimits = true) {
  const { device, adapter } = await requestDevice({ gpu, defaultLimits });
  onTestFinished(() => device.destroy());
  const folder = diskFiles(folderWith(files));
  const gguf = await folder.find("model.gguf");
  const model = await (gguf ? openGgufModel("model.gguf", gguf) : openModel(folder));
  return {
    model,
    decoder: await loadDecoder(await createContext(device, { adapter }), model, () => {}),
  };
}

/** The logits are of the order of 1, and all arithmetic is f32 on weights that are held exactly. */
const TOLERANCE = 1e-4;

/** Of its six frequencies one is kept, two are blended and three are slowed. */
const rope_scaling = {
  rope_type: "llama3",
  factor: 8,
  low_freq_factor: 1,
  high_freq_factor: 4,
  original_max_position_embeddings: 64,
};
const oddSizes = { hidden_size: 35, intermediate_size: 261, head_dim: 10, num_key_value_heads: 1 };

test.each([
  [
    "bf16 with a tied head, at default limits",
    tinyModel("BF16", { tie_word_embeddings: true }),
    true,
  ],
  [
    "f16 in shards with Llama 3's rotation, with all features",
    tinyModel("F16", { rope_scaling }, 3),
    false,
  ],
  ["f32 of odd sizes with one KV head, at default limits", tinyModel("F32", oddSizes), true],
  [
    "GGUF like Q4_K_M, with a tied head and Llama 3's rotation, at default limits",
    tinyGguf(
      { hidden_size: 256, tie_word_embeddings: true, rope_scaling },
      { token_embd: "Q6_K", "1.attn_v": "Q6_K", attn_output: "Q8_0", ffn_down: "Q8_0", "": "Q4_K" },
    ),
    true,
  ],
  [
    "GGUF whose Q, K and V differ in type, and so do a gate and its values, with all features",
    tinyGguf(
      { vocab_size: 265 },
      { attn_k: "BF16", "0.ffn_up": "F16", attn_q: "Q8_0", "": "MXFP4" },
    ),
    false,
  ],
])("%s", async (_, tiny, defaultLimits) => {
  const { model, decoder } = await load(tiny.files, defaultLimits);
  const feed = async (seed: number, counts: number[]) => {
    const length = counts.reduce((a, b) => a + b);
    const tokens = Array.from({ length }, (_, i) => (263 + seed * i) % tiny.config.vocab_size);
    const expected = referenceLogits(tiny, tokens);
    let end = 0;
    for (const count of counts) {
      end += count;
      const logits = await decoder(tokens.slice(end - count, end), end - count);
      const errors = expected[end - 1].map((value, i) => Math.abs(value - logits[i]));
      expect(Math.max(...errors), `after ${end} tokens`).toBeLessThan(TOLERANCE);
    }
  };
  // A prompt of two passes, decoding, and on to the cache's last place.
  await feed(37, [CHUNK + 7, 1, 1, model.capacity - CHUNK - 10, 1]);
  // The cache still holds those tokens.
  await feed(101, [1, 1, 3, CHUNK]);
});

test("bf16 keeps its range, and a damaged weight gives an error and no answer", async () => {
  const tiny = tinyModel();
  const { values } = tiny.weights["lm_head.weight"];
  values[0] = 2 ** 40;
  values[values.length - 1] = Number.NaN;
  const files = { ...tiny.files, "model.safetensors": safetensors(tiny.weights, "BF16") };
  const { model, decoder } = await load(files);
  expect((await decoder([1], 0))[0] / referenceLogits(tiny, [1])[0][0]).toBeCloseTo(1, 4);
  await expect(answer(model, decoder, [1], { write: expect.unreachable })).rejects.toThrow(
    "a logit is NaN",
  );
});
