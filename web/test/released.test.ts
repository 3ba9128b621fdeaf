// Runs what tests/released holds for a browser.
import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { installWithTestsOf } from "../../js/test/node/released.ts";
import { launchers } from "./support/browsers.ts";
import { serve } from "./support/server.ts";

test("the table that release 0.1 left in Chromium's storage is still used", async () => {
  const { folder, write } = installWithTestsOf("0.1");
  const importMap = JSON.stringify({ imports: { wgemm: "./node_modules/wgemm/dist/wgemm.js" } });
  write("index.html", `<!doctype html><script type="importmap">${importMap}</script>`);
  const server = await serve(folder);
  const browser = await launchers.Chromium();
  onTestFinished(async () => {
    await browser.close();
    await server.close();
    rmSync(folder, { recursive: true });
  });

  const page = await browser.newPage();
  await page.goto(server.url);
  const check = `import("./tuning/indexed_db.mjs").then((module) => module.checkStoredTuning())`;
  await expect(page.evaluate(check)).resolves.toBeUndefined();
});
