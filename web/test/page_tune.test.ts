import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { parseTuning } from "wgemm";
import { listDevices, loseGpu, spoilShaders } from "./support/faults.ts";
import {
  anotherTab,
  button,
  download,
  expectUsable,
  field,
  outcomeOf,
  startAndCancel,
  visit,
} from "./support/site.ts";
import { tableOf } from "./support/tables.ts";

const calibrations = [{ adapter: "another-gpu", computeUnits: 46, bytesPerSecond: 450e9 }];

function addFile(page: Page, name: string, text: string) {
  const file = { name, mimeType: "application/json", buffer: Buffer.from(text) };
  return page.getByLabel("Add a file").setInputFiles(file);
}

test("Tune finds a matmul's kernel, shows its WGSL, downloads a table, and keeps it", async () => {
  const page = await visit("#tune", { before: listDevices });
  await addFile(page, "other.json", JSON.stringify({ version: 1, entries: [], calibrations }));
  await button(page, "Save in browser").click();
  await page.getByText("Saved in this browser").waitFor();
  await field(page, "M").fill("32");
  await field(page, "Budget").selectOption("3 s");
  await button(page, "Tune").click();
  expect(await outcomeOf(page)).toBe("Finished");

  // By the parser of the C++ library, which is the package's too.
  const { entries } = await parseTuning(await download(page, "Download table"));
  const kernel = await page.locator(".winner > p").textContent();
  expect(entries).toMatchObject([{ kernel, sizes: [1, 32, expect.anything(), expect.anything()] }]);
  expect(await page.locator(".trials li:has(.best) code").first().textContent()).toBe(kernel);
  expect
    .soft(await page.locator(".winner").innerText())
    .toMatch(/f32 matmul, M × N × K = 32 × \d+ × \d+/);
  expect.soft(await page.locator(".tuning").innerText()).not.toContain("Saved in this browser");
  expect.soft(await page.locator(".tuning").innerText()).toContain("1 result is not saved");

  await page.getByText("Read the WGSL").first().click();
  await page.locator(".source .keyword").first().waitFor();
  expect(await page.locator(".source pre").first().innerText()).toMatch(/@compute.*fn main/s);
  await page.getByText("Read the WGSL").first().click();
  await expectUsable(page);

  const winner = await page.locator(".winner").innerText();
  await loseGpu(page);
  await button(page, "Tune").click();
  expect.soft(await outcomeOf(page)).toMatch(/^The GPU was lost/);
  expect(await page.locator(".winner").allInnerTexts()).toEqual([winner]);
});

test("the best so far ends at the winner's gain, though the first time was slow", async () => {
  const page = await visit("#tune", {
    // By the timestamps every run takes 4 ms, but those of the first trial take 10.
    before: () => {
      const { getMappedRange } = GPUBuffer.prototype;
      GPUBuffer.prototype.getMappedRange = function (...range) {
        if (this.size !== 16) return getMappedRange.apply(this, range);
        const nanoseconds = document.querySelector(".trials li") ? 4_000_000n : 10_000_000n;
        return BigUint64Array.of(0n, nanoseconds).buffer;
      };
    },
  });
  await field(page, "M").fill("8");
  await field(page, "Budget").selectOption("120 s");
  await startAndCancel(page, "Tune", /^2 tried/);
  expect(await page.locator(".winner").innerText()).toMatch(/4 ms.*It is the default/s);
  const heights = await page
    .locator(".race circle")
    .evaluateAll((dots) => dots.map((dot) => dot.getAttribute("cy")));
  expect(heights).toEqual([heights[0], heights[0]]);
  expect(await page.locator(".race .chart").getAttribute("aria-label")).toMatch(/ends at 1×$/);
});

test("a wrong candidate is marked as one", async () => {
  const page = await visit("#tune");
  await field(page, "M").fill("8");
  await spoilShaders(page, /./);
  await field(page, "Budget").selectOption("120 s");
  await button(page, "Tune").click();
  await page.locator(".trials li").first().waitFor();
  await button(page, "Cancel").click();
  await outcomeOf(page);
  expect(await page.locator(".trials li").first().innerText()).toContain("✗ Wrong result");
  expect(await page.locator(".race").innerText()).not.toContain("⚠");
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
  expect(await page.getByRole("alert").innerText()).toBe("<b>cut.json is not valid JSON.");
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

async function addResult(page: Page, kernel: string) {
  await addFile(page, `${kernel}.json`, JSON.stringify(tableOf("gpu", kernel)));
  await page.getByText(`Added ${kernel}.json`).waitFor();
}

async function save(page: Page) {
  await button(page, "Save in browser").click();
  await page.getByText("Saved in this browser").waitFor();
}

test("an older tab keeps a newer one's result, and learns that it is deleted", async () => {
  const older = await visit("#tune");
  await addResult(older, "naive");
  await save(older);
  const newer = await anotherTab(older);
  await newer.getByText("Restored").waitFor();
  await addResult(newer, "direct");
  await save(newer);

  await button(older, "Save in browser").click();
  await older.getByText("Another tab had saved a newer result").waitFor();
  await newer.reload();
  for (const tab of [older, newer])
    expect(await tab.locator(".entries code").innerText()).toBe("direct");

  await button(newer, "Delete saved").click();
  await older.getByText("1 result is not saved").waitFor();
  expect(await older.getByText("Saved in this browser").count()).toBe(0);
});

test("a result that arrives during a save is kept, and is not called saved", async () => {
  const page = await visit("#tune");
  await button(page, "Tune").waitFor();
  await field(page, "M").fill("8");
  await field(page, "Budget").selectOption("120 s");
  await startAndCancel(page, "Tune", /^1 tried/);
  const earlier = await download(page, "Download table");
  // An open transaction makes the save wait.
  const blocker = await page.evaluateHandle(async () => {
    const state = { isOpen: true };
    const opening = indexedDB.open("wgemm");
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    const store = opening.result.transaction("tuning", "readwrite").objectStore("tuning");
    const keepOpen = () => state.isOpen && store.count().addEventListener("success", keepOpen);
    keepOpen();
    return state;
  });
  await button(page, "Save in browser").click();
  await startAndCancel(page, "Tune", /^1 tried/);
  const later = await download(page, "Download table");
  expect(later).not.toBe(earlier);
  await blocker.evaluate((state) => Object.assign(state, { isOpen: false }));
  await expect.poll(() => page.locator(".tuning [aria-busy=true]").count()).toBe(0);
  expect(await download(page, "Download table")).toBe(later);
  expect(await page.locator(".tuning").innerText()).toContain("1 result is not saved");
});

test("a damaged saved table is explained in the page's own terms", async () => {
  const page = await visit("#tune");
  await addResult(page, "naive");
  await save(page);
  await page.evaluate(async () => {
    const opening = indexedDB.open("wgemm");
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    const transaction = opening.result.transaction("tuning", "readwrite");
    transaction.objectStore("tuning").put("{", "table");
    await new Promise((resolve) => transaction.addEventListener("complete", resolve));
  });
  await page.reload();
  const message = await page.getByRole("alert").innerText();
  expect(message).not.toMatch(/clearTuning|json\.exception/);
  expect(message).toContain("“Delete saved”");
  await button(page, "Delete saved").click();
  await page.getByText("is deleted").waitFor();
});

test("Calibrate tells its outcome, and a table with only a calibration is kept", async () => {
  const page = await visit("#tune");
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
