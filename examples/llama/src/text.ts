// Between text and tokens.
import { Template } from "@huggingface/jinja";
import { Tokenizer } from "@huggingface/tokenizers";
import { type Files, findJson, getJson, type Json, messageOf, readText } from "./files.ts";

export interface Text {
  /** As a user's turn of a chat, if the model has a template for that. */
  encode(prompt: string): number[];
  decode(tokens: number[]): string;
  /** The tokens that end an answer. */
  ends: Set<unknown>;
}

function reading<T>(what: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new Error(`${what} cannot be used: ${messageOf(error)}`);
  }
}

function templateOf({ chat_template: given }: Json): Template | undefined {
  const source = Array.isArray(given) ? given.find((t) => t.name === "default")?.template : given;
  return source ? reading("the chat template", () => new Template(source)) : undefined;
}

/** `ends` are the tokens that the model's configuration says end an answer. */
export async function loadText(files: Files, ends: unknown[]): Promise<Text> {
  const settings = await getJson(files, "tokenizer_config.json");
  const definition = await getJson(files, "tokenizer.json");
  const template = await files.find("chat_template.jinja");
  if (template) settings.chat_template = await readText(template);
  const generation = await findJson(files, "generation_config.json");
  return makeText(definition, settings, [...ends, generation?.eos_token_id]);
}

/** Takes what tokenizer.json and tokenizer_config.json hold. */
export function makeText(definition: Json, settings: Json, ends: unknown[]): Text {
  const tokenizer = reading("the tokenizer", () => new Tokenizer(definition, settings));
  const template = templateOf(settings);
  // A special token is given as its text, or as an object that holds it.
  const [bos_token, eos_token] = [settings.bos_token, settings.eos_token].map(
    (token): string => Object(token).content ?? token ?? "",
  );

  return {
    encode(content) {
      if (!template) return tokenizer.encode(content).ids;
      const messages = [{ role: "user", content }];
      const chat = reading("the chat template", () =>
        template.render({ messages, add_generation_prompt: true, bos_token, eos_token }),
      );
      return tokenizer.encode(chat, { add_special_tokens: false }).ids;
    },
    decode(tokens) {
      // A model may have more logits than its tokenizer has tokens.
      const known = tokens.filter((token) => tokenizer.id_to_token(token) !== undefined);
      const options = { skip_special_tokens: true, clean_up_tokenization_spaces: false };
      return known.length > 0 ? tokenizer.decode(known, options) : "";
    },
    ends: new Set([...ends, tokenizer.token_to_id(eos_token)].flat()),
  };
}

/** Writes tokens as they come. A character may span several, and waits for its last. */
export function streamText(text: Text, write: (piece: string) => void) {
  const tokens: number[] = [];
  let written = 0;
  const writeUpTo = (whole: string) => {
    if (whole.length <= written) return;
    write(whole.slice(written));
    written = whole.length;
  };
  return {
    push(token: number): void {
      tokens.push(token);
      // An unfinished character decodes as U+FFFD.
      writeUpTo(text.decode(tokens).replace(/\uFFFD+$/, ""));
    },
    flush: (): void => writeUpTo(text.decode(tokens)),
  };
}
