// The built page in Chromium, at WebGPU's default limits and without shader-f16.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../../../web/test/support/browsers.ts";
import { serve } from "../../../web/test/support/server.ts";
import { breakOff, MODEL, mockHub } from "./support/mock_hub.ts";
import { referenceAnswer } from "./support/reference.ts";
import { tinyGguf } from "./support/tiny_gguf.ts";
import { folderWith, tinyModel } from "./support/tiny_model.ts";

const server = await serve(fileURLToPath(new URL("../dist/page", import.meta.url)), "/some/path/");
const browser = await launchChromium();
afterAll(async () => {
  await browser.close();
  await server.close();
});

const tiny = tinyModel("BF16", { max_position_embeddings: 40 });
const answerTo = (prompt: string) => ({ answer: referenceAnswer(tiny, prompt).text, error: "" });

async function visit(hub: string) {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(`${server.url}?default-limits&model=${MODEL}&hub=${hub}`);
  const ask = async (prompt: string) => {
    await page.getByLabel("Prompt").fill(prompt);
    await page.getByRole("button", { name: "Ask" }).click();
    await page.locator("#ask:enabled").waitFor({ timeout: 0 });
    return { answer: await page.textContent("#answer"), error: await page.textContent("#error") };
  };
  return { page, ask };
}

test("the page recovers from a broken download, answers, and keeps the model", async () => {
  const hub = await mockHub(tiny.files, { "model.safetensors": breakOff });
  const { page, ask } = await visit(hub.url);
  expect((await ask("Grüß dich")).error).toContain("the download of model.safetensors broke off");
  delete hub.faults["model.safetensors"];
  expect(await ask("Grüß dich")).toEqual(answerTo("Grüß dich"));
  expect((await ask("x".repeat(50))).error).toContain("the prompt has 58 tokens");
  expect(await ask("Hi")).toEqual(answerTo("Hi"));

  hub.requests.length = 0;
  await page.reload();
  expect(await ask("Hi")).toEqual(answerTo("Hi"));
  expect(hub.requests).toEqual([]);
});

test("the page names a chosen GGUF file that is cut short, and runs one from a URL", async () => {
  const gguf = tinyGguf({ max_position_embeddings: 24 });
  const hub = await mockHub(gguf.files);
  const { page, ask } = await visit(hub.url);
  const folder = folderWith({ "cut.gguf": (gguf.files["model.gguf"] as Buffer).subarray(0, -1) });
  await page.locator("#file").setInputFiles(join(folder, "cut.gguf"));
  expect((await ask("Hi")).error).toContain("cut.gguf: the GGUF file is truncated");
  await page.getByLabel("URL").fill(`${hub.url}/storage/model.gguf`);
  expect(await ask("Hi")).toEqual({ answer: referenceAnswer(gguf, "Hi").text, error: "" });
});

// SwiftShader compiles slowly, so this one stops at the weights.
test("the page reads a folder, and names a file that is cut short", async () => {
  const { page, ask } = await visit((await mockHub({})).url);
  const cut = (tiny.files["model.safetensors"] as Buffer).subarray(0, 5000);
  const folder = folderWith({ ...tiny.files, "model.safetensors": cut });
  await page.getByLabel("folder").setInputFiles(folder);
  expect((await ask("Hi")).error).toContain("model.safetensors is truncated: it has 5000 bytes");
});
