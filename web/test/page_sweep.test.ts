import { expect, test } from "vitest";
import type { Sweep } from "wgemm";
import { button, download, expectUsable, field, outcomeOf, visit } from "./support/site.ts";

test("Sweep verifies the ladder, charts it across sizes, and downloads", async () => {
  const page = await visit("#sweep", {
    before: () => {
      Object.defineProperty(GPUAdapterInfo.prototype, "description", { value: 'A "GPU", really' });
    },
  });
  await field(page, "Size").selectOption("64 × 64");
  await button(page, "Run the sweep").click();
  expect(await outcomeOf(page)).toBe("Finished");

  const { device, sweeps } = JSON.parse(await download(page, "Download JSON"));
  const [ladder, smaller] = sweeps as Sweep[];
  expect([ladder.size, smaller.size]).toEqual([64, 32]);
  const failed = ladder.rungs.filter(({ error }) => error).map(({ name }) => name);
  expect(failed).toEqual(device.subgroupMatrix ? [] : ["subgroup-matrix"]);

  const rows = await page.locator(".ladder tbody tr").allInnerTexts();
  expect(rows).toEqual(
    ladder.rungs.map(({ error }) => expect.stringContaining(error || "✓ verified")),
  );
  expect(await page.locator(".chart:visible path > title").count()).toBe(2 * smaller.rungs.length);

  const [header, ...lines] = (await download(page, "Download CSV")).trimEnd().split("\r\n");
  expect(header).toMatch(/^adapter,size,name,.*gigaflopsPerSecond.*,verified$/);
  expect(lines).toHaveLength(ladder.rungs.length + smaller.rungs.length);
  expect(lines[0]).toMatch(/^"A ""GPU"", really",64,naive,.*,true$/);
  await expectUsable(page);
});

test("a sweep keeps the GPU to itself, and keeps its rungs when it is cancelled", async () => {
  const page = await visit("#sweep");
  await button(page, "Run the sweep").click();
  await page.getByRole("link", { name: "Tune" }).click();
  expect(await button(page, "Tune").isDisabled()).toBe(true);
  await page.getByRole("link", { name: "Sweep" }).click();
  await page.locator(".ladder").getByText("✓ verified").first().waitFor();
  await button(page, "Cancel").click();
  expect(await outcomeOf(page)).toBe("Cancelled");
  const { sweeps } = JSON.parse(await download(page, "Download JSON"));
  expect(sweeps).toMatchObject([{ cancelled: true }]);
  expect(await page.locator(".ladder tbody tr").count()).toBe(sweeps[0].rungs.length);
});
