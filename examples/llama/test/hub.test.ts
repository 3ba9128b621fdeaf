// Downloads, from a hub on this machine.
import { readdirSync, truncateSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Progress } from "../src/files.ts";
import { hubFiles } from "../src/hub.ts";
import { openModel } from "../src/llama.ts";
import { diskStore } from "../src/node/disk.ts";
import { readFloats } from "../src/tensor.ts";
import { breakOff, type Fault, MODEL, mockHub } from "./support/mock_hub.ts";
import { folderWith, tinyModel } from "./support/tiny_model.ts";

const { files, weights } = tinyModel();

async function expectModel(hub: string, cache: string, progress: Progress = () => {}) {
  const model = await openModel(hubFiles(hub, MODEL, diskStore(cache), progress));
  const { shape, values } = weights["lm_head.weight"];
  const checkpoint = await model.checkpoint();
  expect(await readFloats(checkpoint("lm_head.weight", ...shape))).toEqual(values);
}

const keptAs = (cache: string, name: string) =>
  readdirSync(cache, { recursive: true, encoding: "utf8" }).filter((path) =>
    basename(path).startsWith(name),
  );

test("a download shows its progress, and a second run fetches nothing", async () => {
  const [hub, cache, progress] = [await mockHub(files), folderWith(), vi.fn()];
  await expectModel(hub.url, cache, progress);
  expect(progress).toHaveBeenLastCalledWith("Downloading model.safetensors", 1);
  hub.close();
  await expectModel(`${hub.url}/`, cache);
});

const endEarly: Fault = (response, content) => {
  response.write(content.subarray(0, -1));
  response.end();
};
const webPage: Fault = (response) =>
  response.writeHead(200, { "content-type": "text/html" }).end("<p>");
const status =
  (code: number): Fault =>
  (response) =>
    response.writeHead(code).end();

test.each([
  ["model.safetensors", "the download of model.safetensors broke off", breakOff],
  ["model.safetensors", "model.safetensors is truncated", endEarly],
  ["model.safetensors", "test/tiny has no model.safetensors", status(404)],
  ["tokenizer.json", "tokenizer.json is not valid JSON", endEarly],
  ["tokenizer.json", "answered 503", status(503)],
  ["config.json", "answered with a web page", webPage],
  ["config.json", "does not exist, or needs a login", status(401)],
])("a bad %s is not kept: %s", async (name, message, fault) => {
  const [hub, cache] = [await mockHub(files, { [name]: fault }), folderWith()];
  await expect(expectModel(hub.url, cache)).rejects.toThrow(message);
  expect(keptAs(cache, name).filter((path) => !path.endsWith(".index.json"))).toEqual([]);
  delete hub.faults[name];
  await expectModel(hub.url, cache);
});

test("a kept file that has since been cut is fetched again", async () => {
  const [hub, cache] = [await mockHub(files), folderWith()];
  await expectModel(hub.url, cache);
  const [path] = keptAs(cache, "model").filter((kept) => kept.endsWith(".safetensors"));
  truncateSync(join(cache, path), 5000);
  hub.requests.length = 0;
  await expectModel(hub.url, cache);
  expect(hub.requests.map((url) => basename(url))).toEqual([
    "model.safetensors",
    "model.safetensors",
  ]);
});

test("a cache that cannot be written costs only a warning", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  await expectModel((await mockHub(files)).url, join(folderWith({ file: "" }), "file"));
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("model.safetensors cannot be kept"));
});

test("a hub that hangs up is named", async () => {
  const hub = await mockHub(files, { "config.json": (response) => response.destroy() });
  await expect(expectModel(hub.url, folderWith())).rejects.toThrow(`cannot fetch ${hub.url}`);
});
