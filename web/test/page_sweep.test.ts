import { expect, test } from "vitest";
import type { Sweep } from "wgemm";
import { listDevices, loseGpu, spoilShaders } from "./support/faults.ts";
import {
  button,
  download,
  expectUsable,
  field,
  outcomeOf,
  startAndCancel,
  visit,
} from "./support/site.ts";

test("Sweep verifies the ladder, charts it across sizes, downloads, and keeps it", async () => {
  const page = await visit("#sweep", {
    before: [
      listDevices,
      () => {
        Object.defineProperty(GPUAdapterInfo.prototype, "description", {
          value: 'A "GPU", really',
        });
      },
    ],
  });
  await field(page, "Size").selectOption("64 × 64");
  await button(page, "Run the sweep").click();
  expect(await outcomeOf(page)).toBe("Finished");

  const finished = await download(page, "Download JSON");
  const { device, sweeps } = JSON.parse(finished);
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

  // It is cancelled when the ladder is done, and the next size has no rung yet.
  await startAndCancel(page, "Run the sweep", new RegExp(`^${ladder.rungs.length} of`));
  expect.soft(await page.locator(".chart:visible").count()).toBe(0);
  await button(page, "Show the finished one").click();
  expect(await download(page, "Download JSON")).toBe(finished);

  await loseGpu(page);
  await button(page, "Run the sweep").click();
  expect(await outcomeOf(page)).toBe("The GPU was lost. Reload the page to use it again.");
  expect(await download(page, "Download JSON")).toBe(finished);
});

test("a sweep keeps the GPU to itself, marks a wrong rung, and keeps its rungs if cancelled", async () => {
  const page = await visit("#sweep");
  await spoilShaders(page, /^naive:tile=8x8/);
  // The second click lands on Cancel.
  await button(page, "Run the sweep").dblclick();
  await page.getByRole("link", { name: "Tune" }).click();
  expect(await button(page, "Tune").isDisabled()).toBe(true);
  await page.getByRole("link", { name: "Sweep" }).click();
  await page.locator(".ladder").getByText("✓ verified").first().waitFor();
  await button(page, "Cancel").click();
  expect(await outcomeOf(page)).toBe("Cancelled");
  const { sweeps } = JSON.parse(await download(page, "Download JSON"));
  expect(sweeps).toMatchObject([{ cancelled: true }]);
  expect(await page.locator(".ladder tbody tr").count()).toBe(sweeps[0].rungs.length);
  expect(await page.locator(".ladder .bad").innerText()).toMatch(/^✗ Wrong result/);
  expect(await page.getByRole("alert").innerText()).toMatch(/wrong result for naive at \d+\./);
});

test("a size that would take long on a CPU is warned of", async () => {
  const page = await visit("#sweep", {
    before: () => {
      Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: true });
    },
  });
  const warning = page.locator("form:visible .notice");
  await button(page, "Run the sweep").waitFor();
  expect(await warning.count()).toBe(0);
  await field(page, "Size").selectOption("4096 × 4096");
  expect(await warning.innerText()).toMatch(/runs on the CPU.* hours/);

  await page.getByRole("link", { name: "Tune" }).click();
  await button(page, "Tune").waitFor();
  expect(await warning.count()).toBe(0);
  await field(page, "Operation").selectOption("Convolution");
  await field(page, "Batch").fill("1024");
  await field(page, "Channels out").fill("1024");
  expect(await warning.innerText()).toMatch(/runs on the CPU.* hours/);
});
