// A model that answers prompts. The command line and the page both use it.
import type { Context } from "wgemm";
import { type Config, readConfig, readGgufConfig } from "./config.ts";
import { buildDecoder, type Decoder } from "./decoder.ts";
import { type Bytes, type Files, getJson, type Progress } from "./files.ts";
import { ggufCheckpoint, ggufEnds, ggufText, openGguf } from "./gguf.ts";
import { checked } from "./gpu.ts";
import { openCheckpoint } from "./safetensors.ts";
import type { Checkpoint } from "./tensor.ts";
import { loadText, streamText, type Text } from "./text.ts";
import { findWeights } from "./weights.ts";

export const DEFAULT_CONTEXT = 2048;
export const DEFAULT_MAX_TOKENS = 256;

export interface Model {
  /** Safetensors are downloaded only now, so that a wrong model or prompt is refused before. */
  checkpoint(): Promise<Checkpoint>;
  config: Config;
  text: Text;
  /** The context: the most tokens of a prompt and its answer. */
  capacity: number;
}

function capacityOf({ maxContext }: Config, asked = Math.min(DEFAULT_CONTEXT, maxContext)): number {
  if (asked <= maxContext) return asked;
  throw new Error(`the context is ${asked} tokens; this model has at most ${maxContext}`);
}

/** A model as Transformers saves it. `tokenizer` is another model's files, for its tokenizer. */
export async function openModel(files: Files, context?: number, tokenizer = files): Promise<Model> {
  const json = await getJson(files, "config.json");
  const config = readConfig(json);
  const capacity = capacityOf(config, context);
  const text = await loadText(tokenizer, [json.eos_token_id]);
  return { checkpoint: () => openCheckpoint(files), config, text, capacity };
}

export async function openGgufModel(
  name: string,
  file: Bytes,
  context?: number,
  tokenizer?: Files,
): Promise<Model> {
  const gguf = await openGguf(name, file);
  const checkpoint = ggufCheckpoint(gguf, file);
  const config = await readGgufConfig(gguf, checkpoint);
  const capacity = capacityOf(config, context);
  const text = tokenizer ? await loadText(tokenizer, ggufEnds(gguf.metadata)) : ggufText(gguf);
  return { checkpoint: async () => checkpoint, config, text, capacity };
}

export async function loadDecoder(
  context: Context,
  model: Model,
  progress: Progress,
): Promise<Decoder> {
  const { config, capacity } = model;
  const weights = findWeights(await model.checkpoint(), config);
  return checked(context.device, () => buildDecoder(context, config, weights, capacity, progress));
}

export function encodePrompt({ text, config, capacity }: Model, prompt: string): number[] {
  const tokens = text.encode(prompt);
  if (prompt.trim() === "" || tokens.length === 0) throw new Error("the prompt is empty");
  if (tokens.length >= capacity) {
    throw new Error(
      `the prompt has ${tokens.length} tokens; a context of ${capacity} holds at most ` +
        `${capacity - 1} and an answer. This model's context can be up to ${config.maxContext}`,
    );
  }
  const stray = tokens.findIndex((token) => !(token < config.vocabulary));
  if (stray >= 0) {
    throw new Error(
      `the tokenizer gave the token ${tokens[stray]}; the model has ${config.vocabulary} tokens`,
    );
  }
  return tokens;
}

function likeliest(logits: Float32Array): number {
  let best = 0;
  for (let i = 0; i < logits.length; i++) {
    if (!Number.isFinite(logits[i])) {
      throw new Error(`a logit is ${logits[i]}: a weight is damaged`);
    }
    if (logits[i] > logits[best]) best = i;
  }
  return best;
}

export interface AnswerOptions {
  /** Takes the answer as it grows, in whole characters. */
  write(piece: string): void;
  maxTokens?: number;
  signal?: AbortSignal;
}

/** Takes the likeliest token until the answer ends. Gives a line on how it went. */
export async function answer(
  { text, capacity }: Model,
  decoder: Decoder,
  prompt: number[],
  { write, maxTokens = DEFAULT_MAX_TOKENS, signal }: AnswerOptions,
): Promise<string> {
  const output = streamText(text, write);
  const start = performance.now();
  let token = likeliest(await decoder(prompt, 0));
  const first = performance.now();

  let [count, steps, cut] = [0, 0, ""];
  while (!text.ends.has(token)) {
    output.push(token);
    count++;
    if (count === maxTokens) cut = " Stopped at the limit on tokens.";
    else if (prompt.length + count === capacity) cut = " Stopped, as the context is full.";
    else if (signal?.aborted) cut = " Stopped.";
    if (cut) break;
    token = likeliest(await decoder([token], prompt.length + steps++));
  }
  output.flush();

  const seconds = ((first - start) / 1000).toFixed(2);
  const rate = ((1000 * steps) / (performance.now() - first)).toFixed(1);
  const speed = steps > 0 ? ` at ${rate} tokens/s` : "";
  return `Read ${prompt.length} tokens in ${seconds} s, and wrote ${count}${speed}.${cut}`;
}
