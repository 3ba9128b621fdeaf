// The built program, as `./run llama` starts it.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { MODEL, mockHub } from "./support/mock_hub.ts";
import { referenceAnswer } from "./support/reference.ts";
import { tinyGguf } from "./support/tiny_gguf.ts";
import { folderWith, tinyModel } from "./support/tiny_model.ts";

const program = fileURLToPath(new URL("../dist/node/main.js", import.meta.url));
const tiny = tinyModel();

function llama(...args: string[]) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, [program, ...args], (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

test("a folder, a hub and the cache all give the greedy answer", async () => {
  const { tokens, text } = referenceAnswer(tiny, "Grüß dich", 24);
  expect(new Set(tokens).size).toBeGreaterThan(8);
  const expected = { code: 0, stdout: `${text}\n` };
  const ask = (...args: string[]) => llama(...args, "--max-tokens", "24", "Grüß", "dich");
  expect(await ask("--model", folderWith(tiny.files), "--default-limits")).toMatchObject(expected);

  const hub = await mockHub(tiny.files);
  const fromHub = ["--model", MODEL, "--hub", hub.url, "--cache", folderWith()];
  const first = await ask(...fromHub);
  expect(first).toMatchObject(expected);
  expect(first.stderr).toMatch(/Downloading model.safetensors\nCompiling\nLoading weights\n/);
  hub.requests.length = 0;
  expect(await ask(...fromHub)).toMatchObject(expected);
  expect(hub.requests).toEqual([]);
});

test("a GGUF file gives the greedy answer, from a path and from a hub", async () => {
  const gguf = tinyGguf();
  const { tokens, text } = referenceAnswer(gguf, "Grüß dich", 12);
  expect(new Set(tokens).size).toBeGreaterThan(4);
  const expected = { code: 0, stdout: `${text}\n` };
  const ask = (...args: string[]) => llama(...args, "--max-tokens", "12", "Grüß dich");
  expect(await ask("--model", join(folderWith(gguf.files), "model.gguf"))).toMatchObject(expected);

  const hub = await mockHub({ ...tiny.files, ...gguf.files });
  const fromHub = ["--model", `${MODEL}/model.gguf`, "--hub", hub.url, "--cache", folderWith()];
  expect(await ask(...fromHub, "--tokenizer", MODEL)).toMatchObject(expected);
  expect(hub.requests.join()).toContain("tokenizer.json");
});

test.each([
  ["there is no prompt", []],
  ["the prompt has 208 tokens; a context of 100", ["x".repeat(200)]],
  ['--max-tokens is "0"; expected a whole number above 0', ["--max-tokens", "0", "Hi"]],
  ['--model is "./absent"; expected a folder', ["--model", "./absent", "Hi"]],
  [
    '--model is "a/b.gguf"; expected a folder, a GGUF file that exists',
    ["--model", "a/b.gguf", "Hi"],
  ],
  ['--tokenizer is "./absent"; expected a folder', ["--tokenizer", "./absent", "Hi"]],
  ['the hub is "nonsense"; expected an address', ["--hub", "nonsense", "Hi"]],
  ["--web must come first", ["--web"]],
  ["Unknown option '--fast'", ["--fast", "Hi"]],
])("before any weight is downloaded: %s", async (message, args) => {
  const hub = await mockHub(tiny.files);
  const result = await llama("--model", MODEL, "--hub", hub.url, "--cache", folderWith(), ...args);
  expect(result).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining(`llama: ${message}`),
  });
  expect(hub.requests.join()).not.toContain("safetensors");
});
