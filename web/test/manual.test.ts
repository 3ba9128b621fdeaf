// The manual's page without a bundler, as it is written.
import { copyFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { installTarball } from "../../js/test/node/tarball.ts";
import { launchChromium, watchErrors } from "./support/browsers.ts";
import { serve } from "./support/server.ts";

test("the manual's page calibrates and saves its table", async () => {
  const { folder, write } = installTarball();
  const installed = join(folder, "node_modules/wgemm");
  copyFileSync(join(installed, "dist/wgemm.js"), join(folder, "wgemm.js"));
  const manual = readFileSync(join(installed, "README.md"), "utf8");
  const example = manual.split("```html\n")[1].split("```")[0];
  const ending = "document.title = (await indexedDB.databases()).map(({ name }) => name).join();";
  const icon = '<link rel="icon" href="data:,">';
  write("index.html", icon + example.replace("</script>", `${ending}</script>`));

  const server = await serve(folder);
  const browser = await launchChromium();
  onTestFinished(async () => {
    await browser.close();
    await server.close();
    rmSync(folder, { recursive: true });
  });
  const page = await browser.newPage();
  const errors = watchErrors(page);
  await page.goto(server.url);
  await expect.poll(async () => errors[0] ?? page.title(), { timeout: 300_000 }).toBeTruthy();
  expect([errors, await page.title()]).toEqual([[], "wgemm"]);
});
