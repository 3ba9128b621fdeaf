// Measuring by each browser's real clocks, and keeping a calibration in its storage.
import { describe, expect, test } from "vitest";
import type { Calibration } from "wgemm";
import { openTabs } from "./support/plain_page.ts";
import { tableOf } from "./support/tables.ts";

/** What release 0.1 would read. */
function storedTable() {
  return new Promise<string>((resolve) => {
    const opening = indexedDB.open("wgemm");
    opening.onsuccess = () => {
      const reading = opening.result.transaction("tuning").objectStore("tuning").get("table");
      reading.onsuccess = () => resolve(reading.result);
    };
  });
}

describe.each(["Chromium", "Firefox"] as const)("%s", async (name) => {
  const [tab, otherTab] = await openTabs(name, 2);

  test("measure, tune and calibrate work without timestamp queries", async () => {
    const { measured, entry, calibration, table } = await tab(async () => {
      const { device, adapter } = await wgemm.requestDevice({ defaultLimits: true });
      const context = await wgemm.createContext(device, { adapter });
      const problem = { op: "matmul", a: { shape: [4, 4] }, b: { shape: [4, 4] } } as const;
      const measured = await context.measure(problem, { seconds: 0 });
      const { entry } = await context.tune(problem, { seconds: 0 });
      return { measured, entry, calibration: await context.calibrate(), table: context.tuning };
    });
    expect(measured).toMatchObject({ timestamps: false, verification: { passed: true } });
    expect(entry.seconds).toBeGreaterThan(0);
    expect(calibration.adapter).toBe(entry.adapter);
    // Other tests may keep the CPU too busy for any figure, and then nothing is added.
    expect(table.calibrations).toEqual(calibration.computeUnits > 0 ? [calibration] : undefined);
  });

  test("a stored calibration is merged with the entries, and hidden from 0.1", async () => {
    const save = (computeUnits: number) => {
      const calibrations = [{ adapter: "nvidia", computeUnits } as Calibration];
      return wgemm.saveTuning({ version: 1, entries: [], calibrations });
    };
    await tab(save, 46);
    await otherTab((table) => wgemm.saveTuning(table), tableOf("tuned"));
    await tab(save, 132);
    expect(await otherTab(() => wgemm.loadTuning())).toMatchObject({
      entries: [{ adapter: "tuned" }],
      calibrations: [{ adapter: "nvidia", computeUnits: 132 }],
    });
    expect(JSON.parse(await tab(storedTable))).toEqual(tableOf("tuned"));
  });
});
