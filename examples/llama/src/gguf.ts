// A model in one GGUF file: its tensors, and the tokenizer in its metadata.
import { type Gguf, readGguf } from "wgemm";
import { type Bytes, type Json, messageOf } from "./files.ts";
import type { Checkpoint } from "./tensor.ts";
import { makeText, type Text } from "./text.ts";

export function openGguf(name: string, file: Bytes): Promise<Gguf> {
  return readGguf(file).catch((error) => {
    throw new Error(`${name}: ${messageOf(error)}`);
  });
}

export function ggufCheckpoint(gguf: Gguf, file: Bytes): Checkpoint {
  const bias = gguf.names.find((name) => name.endsWith(".bias"));
  if (bias) throw new Error(`the GGUF file has ${bias}; biases are not implemented`);
  return (name, ...shape) => {
    const tensor = gguf.tensor(name);
    if (`${tensor.shape}` === `${shape}`) return { ...tensor, file };
    throw new Error(`${name} has the shape [${tensor.shape}]; the metadata implies [${shape}]`);
  };
}

const byteLevel = { type: "ByteLevel" };
const llama3Words =
  "(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\\r\\n\\p{L}\\p{N}]?\\p{L}+|\\p{N}{1,3}|" +
  " ?[^\\s\\p{L}\\p{N}]+[\\r\\n]*|\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+";

/** GGUF only names the way that text is split into words. */
const splitters = new Map<unknown, Json[]>([
  ["gpt-2", [byteLevel]],
  ["smollm", [{ type: "Digits", individual_digits: true }, byteLevel]],
  [
    "llama-bpe",
    [
      { type: "Split", pattern: { Regex: llama3Words }, behavior: "Isolated", invert: false },
      { ...byteLevel, use_regex: false },
    ],
  ],
]);

const [NORMAL, USER_DEFINED] = [1, 4];

/** Rebuilds the model's tokenizer.json, if it is a byte-level BPE of a known kind. */
export function ggufText({ metadata }: Gguf): Text {
  const field = (name: string) => metadata[`tokenizer.ggml.${name}`];
  const pretokenizers = splitters.get(field("pre"));
  const tokens = field("tokens") as string[];
  if (field("model") !== "gpt2" || !pretokenizers || !Array.isArray(tokens)) {
    throw new Error(
      `the GGUF file's tokenizer is ${field("model")} with ${field("pre")} words; expected gpt2 with ` +
        `one of ${[...splitters.keys()].join(", ")}. Name the original model as the tokenizer (--tokenizer)`,
    );
  }
  const types = (field("token_type") ?? []) as ArrayLike<number>;
  const added_tokens = tokens
    .map((content, id) => ({ id, content, special: types[id] !== USER_DEFINED, normalized: false }))
    .filter(({ id }) => (types[id] ?? NORMAL) !== NORMAL);
  const [bos_token, eos_token] = ["bos", "eos"].map(
    (name) => tokens[Number(field(`${name}_token_id`))],
  );
  const isLlama3 = field("pre") === "llama-bpe";
  const start = (field("add_bos_token") ?? isLlama3) ? [{ SpecialToken: { id: bos_token } }] : [];
  const definition = {
    added_tokens,
    normalizer: null,
    pre_tokenizer: { type: "Sequence", pretokenizers },
    post_processor: { type: "TemplateProcessing", single: [...start, { Sequence: { id: "A" } }] },
    decoder: byteLevel,
    model: {
      type: "BPE",
      vocab: Object.fromEntries(tokens.map((token, id) => [token, id])),
      merges: field("merges") ?? [],
      ignore_merges: isLlama3,
    },
  };
  const settings = { bos_token, eos_token, chat_template: metadata["tokenizer.chat_template"] };
  return makeText(definition, settings, ggufEnds(metadata));
}

/** The tokens that end a text, a turn and a message. */
export function ggufEnds(metadata: Gguf["metadata"]): unknown[] {
  return ["eos", "eot", "eom"].map((name) => metadata[`tokenizer.ggml.${name}_token_id`]);
}
