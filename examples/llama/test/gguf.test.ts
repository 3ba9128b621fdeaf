// What is read from a GGUF file, and what is refused. None of it needs a GPU.
import { expect, test } from "vitest";
import { ggufFile, type TensorToWrite, type Value } from "../../../js/test/node/gguf_writer.ts";
import type { Files } from "../src/files.ts";
import { fetchGguf, isRemoteGguf } from "../src/hub.ts";
import { openGgufModel } from "../src/llama.ts";
import { diskFiles, diskStore } from "../src/node/disk.ts";
import { findWeights } from "../src/weights.ts";
import { MODEL, mockHub } from "./support/mock_hub.ts";
import { byteTokens, tinyGguf } from "./support/tiny_gguf.ts";
import { bytesOf, chatTokens, END, folderWith, START, tinyModel } from "./support/tiny_model.ts";

const tiny = tinyGguf({}, { "1.attn_v": "MXFP4", "": "Q8_0" });

async function open(
  changes: Record<string, Value | undefined>,
  tensors = tiny.tensors,
  tokenizer?: Files,
) {
  const file = new Blob([ggufFile({ ...tiny.metadata, ...changes }, tensors)]);
  const model = await openGgufModel("tiny.gguf", file, undefined, tokenizer);
  return { ...model, weights: findWeights(await model.checkpoint(), model.config) };
}

test("neighbours of one type become one matrix", async () => {
  const { layers } = (await open({})).weights;
  expect(layers.map(({ qkv, gateUp }) => [...qkv, ...gateUp].map(({ label }) => label))).toEqual([
    ["q k v in Q8_0", "gate up in Q8_0"],
    ["q k in Q8_0", "v in MXFP4", "gate up in Q8_0"],
  ]);
});

test.each([
  [{ "general.architecture": "qwen2" }, 'general.architecture is "qwen2"; expected "llama"'],
  [{ "split.count": 3 }, "llama-gguf-split --merge"],
  [{ "llama.expert_count": 8 }, "llama.expert_count is 8; expected 0"],
  [{ "llama.rope.scaling.type": "yarn" }, 'llama.rope.scaling.type is "yarn"'],
  [{ "llama.rope.dimension_count": 8 }, "llama.rope.dimension_count is 8; expected 16"],
  [{ "llama.block_count": undefined }, "llama.block_count is missing"],
  [{ "llama.block_count": 3 }, 'has no tensor "blk.2.attn_norm.weight"'],
  [{ "llama.feed_forward_length": 32 }, "has the shape [96,64]; the metadata implies [32,64]"],
  [{ "tokenizer.ggml.model": "llama" }, "Name the original model as the tokenizer"],
  [{ "tokenizer.ggml.pre": "tekken" }, "gpt2 with tekken words"],
])("metadata with %o is refused", async (changes, message) => {
  await expect(open(changes)).rejects.toThrow(message);
});

test.each<[Partial<TensorToWrite>, string]>([
  [{ type: "IQ4_XS" }, 'has "output.weight" in IQ4_XS'],
  [{ name: "output.bias" }, "biases are not implemented"],
])("a tensor with %o is refused", async (changes, message) => {
  const tensors = tiny.tensors.map((tensor) =>
    tensor.name === "output.weight" ? { ...tensor, ...changes } : tensor,
  );
  await expect(open({}, tensors)).rejects.toThrow(message);
});

test("the tokenizer and the chat template come from the metadata, or from another model", async () => {
  const { text } = await open({ "tokenizer.ggml.eot_token_id": 7 });
  expect(text.encode("né 日")).toEqual(chatTokens("né 日"));
  expect(text.decode([START, ...bytesOf("né 日"), 260])).toBe("né 日");
  expect([7, 8, END].filter((token) => text.ends.has(token))).toEqual([7, END]);

  const other = diskFiles(folderWith(tinyModel().files));
  const model = await open({ "tokenizer.ggml.model": "llama" }, tiny.tensors, other);
  expect(model.text.encode("né")).toEqual(chatTokens("né"));
});

test.each([
  ["gpt-2", [258, 259]],
  ["smollm", bytesOf("1234")],
  ["llama-bpe", [START, 258, ...bytesOf("34")]],
])("%s splits digits in its own way", async (pre, expected) => {
  const { text } = await open({
    "tokenizer.ggml.pre": pre,
    "tokenizer.ggml.tokens": [...byteTokens(), "<s>", "</s>", "12", "34"],
    "tokenizer.ggml.token_type": undefined,
    "tokenizer.ggml.merges": ["1 2", "3 4"],
    "tokenizer.chat_template": undefined,
  });
  expect(text.encode("1234")).toEqual(expected);
});

test("a download is kept only if it is whole", async () => {
  const hub = await mockHub(tiny.files, {
    "model.gguf": (response, content) => response.end(content.subarray(0, -1)),
  });
  const store = diskStore(folderWith());
  const fetch = (model: string) => fetchGguf(hub.url, model, store, () => {});
  await expect(fetch(`${MODEL}/model.gguf`)).rejects.toThrow(
    "model.gguf: the GGUF file is truncated",
  );
  await expect(fetch(`${hub.url}/other.gguf`)).rejects.toThrow("other.gguf answered 404");
  delete hub.faults["model.gguf"];
  await fetch(`${MODEL}/model.gguf`);
  hub.close();
  expect((await fetch(`${MODEL}/model.gguf`)).size).toBe(tiny.files["model.gguf"].length);
});

test("a remote GGUF file is told from a model's name and from a path", () => {
  const remote = ["a/b/c.gguf", "a/b/Q4/c.Q4_K_M.gguf", "https://host.test/c.gguf?download=true"];
  const others = ["a/b", "a/b.gguf", "./a/b/c.gguf", "a/b/../c.gguf", "https://host.test/a/b"];
  expect([...remote, ...others].filter(isRemoteGguf)).toEqual(remote);
});
