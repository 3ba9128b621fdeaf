// The manual's examples that take names for granted. package.test.ts runs the whole programs.
import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { readGguf, upTo } from "wgemm";
import { lavapipe, openContext } from "./node/dawn.ts";
import { ggufFile } from "./node/gguf_writer.ts";

const context = await openContext(lavapipe(), "default");

function blockIn(page: string, language: string): string {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  return text.split(`\n\`\`\`${language}\n`)[1].split("\n```")[0];
}

test("the example of GGUF files runs", async () => {
  const bytes = new Uint8Array(new Float32Array([1, 2, 3, 4]).buffer);
  const tensors = ["blk.0.attn_q.weight", "blk.0.ffn_down.weight"].map((name) => {
    return { name, type: "F32" as const, shape: [2, 2], bytes };
  });
  const file = new Blob([ggufFile({}, tensors)]);
  const x = { data: new Float32Array([1, 10]), shape: [1, 2] };
  const fetch = async () => new Response(file);
  const names = { readGguf, upTo, context, device: context.device, file, x, fetch, url: "" };
  const compile = vi.spyOn(context, "compile");

  const body = blockIn("javascript.md", "ts").replace(/^import .*/, "");
  const example = new Function(
    ...Object.keys(names),
    `return (async () => {${body}\nreturn y;})()`,
  );
  expect([...(await example(...Object.values(names))).data]).toEqual([21, 43]);
  expect(compile).toHaveBeenCalledOnce();
});

test("the example of a tuning table is read whole", () => {
  const table = JSON.parse(blockIn("tuning.md", "json"));
  context.addTuning(table);
  expect(context.tuning).toEqual(table);
});
