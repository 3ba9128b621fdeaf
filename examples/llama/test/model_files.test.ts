// What is read from a model's folder, and what is refused. None of it needs a GPU.
import { expect, test } from "vitest";
import { readConfig } from "../src/config.ts";
import { encodePrompt, openModel } from "../src/llama.ts";
import { diskFiles } from "../src/node/disk.ts";
import { findWeights } from "../src/weights.ts";
import {
  bytesOf,
  chatTokens,
  END,
  type FileMap,
  folderWith,
  safetensors,
  tinyModel,
  tokenizerConfig,
} from "./support/tiny_model.ts";

const { config, weights, files } = tinyModel();
const whole = files["model.safetensors"] as Buffer;

async function open(changes: Partial<FileMap> = {}, context?: number) {
  const model = await openModel(diskFiles(folderWith({ ...files, ...changes })), context);
  findWeights(await model.checkpoint(), model.config);
  return model;
}

test.each([
  [{ model_type: "gpt2" }, 'model_type is "gpt2"; expected "llama"'],
  [{ attention_bias: true }, "attention_bias is true; expected false"],
  [{ mlp_bias: true }, "mlp_bias is true; expected false"],
  [{ hidden_act: "gelu" }, 'hidden_act is "gelu"; expected "silu"'],
  [{ quantization_config: { bits: 4 } }, 'quantization_config is {"bits":4}; expected null'],
  [{ rope_scaling: { type: "linear", factor: 2 } }, 'rope_scaling.rope_type is "linear"'],
  [{ rope_parameters: { rope_type: "yarn" } }, 'rope_parameters.rope_type is "yarn"'],
  [{ rope_scaling: { rope_type: "llama3" } }, "factor is missing"],
  [{ hidden_size: undefined }, "hidden_size is missing"],
  [{ num_hidden_layers: 1.5 }, "num_hidden_layers is 1.5; expected a whole number"],
  [{ num_key_value_heads: 4 }, "num_key_value_heads is 4; expected a divisor of 6 heads"],
  [{ num_hidden_layers: 3 }, "the weights have no model.layers.2.input_layernorm.weight"],
  [{ head_dim: undefined }, "q_proj.weight has the shape [72,48]; config.json implies [48,48]"],
])("a config with %o is refused", async (changes, message) => {
  await expect(open({ "config.json": JSON.stringify({ ...config, ...changes }) })).rejects.toThrow(
    message,
  );
});

test("rope_parameters means the same as rope_theta", () => {
  const { rope_theta, ...rest } = config;
  const rope_parameters = { rope_type: "default", rope_theta };
  expect(readConfig({ ...rest, rope_parameters })).toEqual(readConfig(config));
});

const biased = { ...weights, "model.layers.0.self_attn.q_proj.bias": weights["model.norm.weight"] };
const edited = (from: string, to: string) =>
  Buffer.from(whole.toString("latin1").replace(from, to), "latin1");

test.each([
  ["config.json", "has no config.json", undefined],
  ["config.json", "config.json is not valid JSON", '{"model_type": "lla'],
  ["tokenizer.json", "has no tokenizer.json", undefined],
  ["tokenizer.json", "the tokenizer cannot be used", "{}"],
  ["chat_template.jinja", "the chat template cannot be used", "{% if"],
  ["model.safetensors", "has no model.safetensors", undefined],
  ["model.safetensors", "is truncated: it has 0 bytes", ""],
  ["model.safetensors", "is truncated: it has 100 bytes", whole.subarray(0, 100)],
  ["model.safetensors", `expected at least ${whole.length}`, whole.subarray(0, -1)],
  ["model.safetensors", "is a Git LFS pointer", "version https://git-lfs.github.com/spec/v1\n"],
  ["model.safetensors", "is not a safetensors file", "Some other kind of file"],
  ["model.safetensors", "has model.layers.0.self_attn.q_proj.bias", safetensors(biased, "BF16")],
  ["model.safetensors", "is I8; expected BF16, F16 or F32", edited('"BF16"', '"I8"  ')],
  ["model.safetensors", "has 25344 bytes; expected 50688", edited('"BF16"', '"F32" ')],
  ["model.safetensors", "no shape or no data_offsets", edited("shape", "sizes")],
  ["model.safetensors.index.json", 'names the shard "a/b.bin"', '{"weight_map": {"x": "a/b.bin"}}'],
])("%s: %s", async (name, message, content) => {
  await expect(open({ [name]: content })).rejects.toThrow(message);
});

test("JSON may have a byte order mark and Windows line ends", async () => {
  const saved = `\uFEFF${JSON.stringify(config, null, 2).replaceAll("\n", "\r\n")}`;
  expect((await open({ "config.json": saved })).config).toEqual(readConfig(config));
});

test("a prompt goes through the chat template, wherever that is saved", async () => {
  const { chat_template: template, ...bare } = tokenizerConfig;
  const encode = async (chat_template: unknown, more?: FileMap) => {
    const settings = JSON.stringify({ ...bare, chat_template });
    return encodePrompt(await open({ "tokenizer_config.json": settings, ...more }), "né");
  };
  expect(await encode(template)).toEqual(chatTokens("né"));
  expect(await encode([{ name: "default", template }])).toEqual(chatTokens("né"));
  expect(await encode("old", { "chat_template.jinja": template })).toEqual(chatTokens("né"));
  expect(await encode(undefined)).toEqual(bytesOf("né"));
});

test("generation_config.json adds to the tokens that end an answer", async () => {
  const { text } = await open({ "generation_config.json": '{"eos_token_id": [7, 9]}' });
  expect([7, 8, 9, END].filter((token) => text.ends.has(token))).toEqual([7, 9, END]);
});

test("a prompt must leave room for an answer", async () => {
  const model = await open({}, 20);
  expect(encodePrompt(model, "x".repeat(11))).toHaveLength(19);
  expect(() => encodePrompt(model, "x".repeat(12))).toThrow(
    "the prompt has 20 tokens; a context of 20",
  );
  expect(() => encodePrompt(model, " \n")).toThrow("the prompt is empty");
  await expect(open({}, 101)).rejects.toThrow(
    "the context is 101 tokens; this model has at most 100",
  );
});
