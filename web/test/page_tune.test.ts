import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { parseTuning } from "wgemm";
import { button, download, expectUsable, field, outcomeOf, visit } from "./support/site.ts";
import { tableOf } from "./support/tables.ts";

function addFile(page: Page, name: string, text: string) {
  const file = { name, mimeType: "application/json", buffer: Buffer.from(text) };
  return page.getByLabel("Add a file").setInputFiles(file);
}

test("Tune finds a matmul's kernel, shows its WGSL, and downloads a table", async () => {
  const page = await visit("#tune");
  await field(page, "M").fill("32");
  await field(page, "Budget").selectOption("3 s");
  await button(page, "Tune").click();
  expect(await outcomeOf(page)).toBe("Finished");

  // By the parser of the C++ library, which is the package's too.
  const { entries } = await parseTuning(await download(page, "Download table"));
  const kernel = await page.locator(".winner > p").textContent();
  expect(entries).toMatchObject([{ kernel, sizes: [1, 32, expect.anything(), expect.anything()] }]);
  expect(await page.locator(".trials li:has(.best) code").first().textContent()).toBe(kernel);

  await page.getByText("Read the WGSL").first().click();
  await page.locator(".source .keyword").first().waitFor();
  expect(await page.locator(".source pre").first().innerText()).toMatch(/@compute.*fn main/s);
  await page.getByText("Read the WGSL").first().click();
  await expectUsable(page);
});

test("Tune refuses a wrong convolution, and keeps the best so far when cancelled", async () => {
  const page = await visit("#tune");
  await field(page, "Operation").selectOption("Convolution");
  await field(page, "Groups").fill("3");
  await button(page, "Tune").click();
  expect(await outcomeOf(page)).toMatch(/^3 groups do not divide/);

  await field(page, "Groups").fill("2");
  await field(page, "Budget").selectOption("120 s");
  await button(page, "Tune").click();
  await page.locator(".trials").getByText("✓ verified").first().waitFor();
  await button(page, "Cancel").click();
  expect(await outcomeOf(page)).toBe("Cancelled");
  const { entries } = await parseTuning(await download(page, "Download table"));
  expect(entries).toMatchObject([{ kernel: await page.locator(".winner > p").textContent() }]);
});

test("a file is shown as text, is saved only on request, and is refused if damaged", async () => {
  const page = await visit("#tune");
  const adapter = "<i>Another</i> GPU";
  const reloaded = async () => {
    await page.reload();
    await addFile(page, "mark.json", JSON.stringify(tableOf("mark")));
    await page.getByText("Added mark.json").waitFor();
    return page.locator(".entries").innerText();
  };
  await addFile(page, "other.json", JSON.stringify(tableOf(adapter)));
  await page.getByText(adapter).waitFor();
  await addFile(page, "<b>cut.json", '{"version": 1, "entr');
  expect(await page.getByRole("alert").innerText()).toMatch(/^<b>cut\.json/);
  expect(await page.locator(".entries tbody tr").count()).toBe(1);
  expect(await reloaded()).not.toContain(adapter);

  await addFile(page, "other.json", JSON.stringify(tableOf(adapter)));
  await page.getByText(adapter).waitFor();
  await button(page, "Save in browser").click();
  await page.getByText("Saved in this browser").waitFor();
  await page.reload();
  await page.getByText(adapter).waitFor();

  await button(page, "Delete saved").click();
  await page.getByText("is deleted").waitFor();
  expect(await reloaded()).not.toContain(adapter);
});

test("Calibrate tells its outcome, and a table with only a calibration is kept", async () => {
  const page = await visit("#tune");
  const calibrations = [{ adapter: "another-gpu", computeUnits: 46, bytesPerSecond: 450e9 }];
  await addFile(page, "other.json", JSON.stringify({ version: 1, entries: [], calibrations }));
  await button(page, "Save in browser").click();
  await page.getByText("Saved in this browser").waitFor();
  await page.reload();
  await page.getByText("450 GB/s").waitFor();

  await button(page, "Calibrate").click();
  const outcome = await page.getByText(/^Calibrated|too busy/).innerText();
  const table = await parseTuning(await download(page, "Download table"));
  expect(table.calibrations).toHaveLength(outcome === "Calibrated." ? 2 : 1);
  expect(await page.locator(".tuning .facts").count()).toBe(table.calibrations?.length);
  await expectUsable(page);
});
