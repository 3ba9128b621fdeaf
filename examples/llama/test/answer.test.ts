// How an answer streams and ends, with a decoder that follows a script.
import { expect, test } from "vitest";
import { type AnswerOptions, answer, openModel } from "../src/llama.ts";
import { diskFiles } from "../src/node/disk.ts";
import { bytesOf, END, folderWith, START, tinyModel } from "./support/tiny_model.ts";

async function play(script: number[], options: Partial<AnswerOptions> = {}, context?: number) {
  const model = await openModel(diskFiles(folderWith(tinyModel().files)), context);
  const decoder = async (tokens: number[], position: number) => {
    const next = script[position + tokens.length - 1];
    return Float32Array.from({ length: 264 }, (_, token) => Number(token === next));
  };
  const pieces: string[] = [];
  const summary = await answer(model, decoder, [START], {
    write: (piece) => pieces.push(piece),
    ...options,
  });
  return { pieces, summary };
}

test("a character is written as soon as it is whole", async () => {
  const { pieces, summary } = await play([...bytesOf("aé日🦙!"), END, 65]);
  expect(pieces).toEqual(["a", "é", "日", "🦙", "!"]);
  expect(summary).toMatch(/wrote 11 at .* tokens\/s\.$/);
});

test("special tokens, and those that the tokenizer lacks, write nothing", async () => {
  expect((await play([START, 263, 65, END])).pieces).toEqual(["A"]);
  expect((await play([END])).pieces).toEqual([]);
});

test.each([
  ["Stopped at the limit on tokens.", { maxTokens: 3 }, undefined, "ab\uFFFD"],
  ["Stopped, as the context is full.", {}, 6, "ab日"],
  ["Stopped.", { signal: AbortSignal.abort() }, undefined, "a"],
])("an answer that is cut short says: %s", async (why, options, context, text) => {
  const { pieces, summary } = await play(bytesOf("ab日本"), options, context);
  expect(pieces.join("")).toBe(text);
  expect(summary).toContain(why);
});
