// The README's example, in a Vite page with no settings, from the installed tarball.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { ConsoleMessage } from "playwright-core";
import { build, createServer } from "vite";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { firstExample, installTarball } from "../../js/test/node/tarball.ts";
import { launchChromium } from "./support/browsers.ts";
import { serve } from "./support/server.ts";

const { folder, write } = installTarball();
const browser = await launchChromium();
afterAll(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

// As the example says, a page leaves out what gives Node its WebGPU.
write("main.js", firstExample.replace(/^import .*"webgpu".*$/m, "").replace("gpu: create([])", ""));
write("index.html", '<!doctype html><script type="module" src="main.js"></script>');
const settings = { root: folder, configFile: false, logLevel: "warn" } as const;

async function expectProductAt(url: string) {
  const page = await browser.newPage();
  const logged = new Promise<ConsoleMessage>((resolve, reject) => {
    page.on("pageerror", reject);
    page.on("console", (message) => message.type() === "log" && resolve(message));
  });
  await page.goto(url);
  const printed = await Promise.all(
    (await logged).args().map((value) => value.evaluate((x) => String(x))),
  );
  expect(printed).toContain("4,5,10,11");
  await page.close();
}

test("the example runs under Vite's development server", async () => {
  const server = await createServer({ ...settings, server: { host: "127.0.0.1", port: 0 } });
  onTestFinished(() => server.close());
  await server.listen();
  await expectProductAt(server.resolvedUrls?.local[0] as string);
});

test("the example runs once Vite has built it", async () => {
  await build(settings);
  const server = await serve(join(folder, "dist"));
  onTestFinished(server.close);
  await expectProductAt(server.url);
});
