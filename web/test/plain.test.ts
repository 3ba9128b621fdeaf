// The package with no bundler, in both browsers.
import { beforeEach, describe, expect, test } from "vitest";
import type { Calibration, TuningTable } from "wgemm";
import { inWorker, openTabs } from "./support/plain_page.ts";
import { tableOf } from "./support/tables.ts";

async function storedAdapters() {
  return (await wgemm.loadTuning()).entries.map(({ adapter }) => adapter).sort();
}

/** Reads the stored value behind the package's back, or first replaces it. */
function rawValue(replacement?: unknown) {
  return new Promise((resolve) => {
    const opening = indexedDB.open("wgemm");
    opening.onsuccess = () => {
      const store = opening.result.transaction("tuning", "readwrite").objectStore("tuning");
      if (replacement) store.put(replacement, "table");
      const reading = store.get("table");
      store.transaction.oncomplete = () => resolve(reading.result);
    };
  });
}

/** The errors of loading, and of saving this table. */
function storageErrors(table: TuningTable) {
  const attempts = [wgemm.loadTuning(), wgemm.saveTuning(table)];
  return Promise.all(
    attempts.map((attempt) => attempt.catch(({ code, message }) => `${code}: ${message}`)),
  );
}

describe.each(["Chromium", "Firefox"] as const)("%s", async (name) => {
  const [tab, otherTab] = await openTabs(name, 2);
  beforeEach(() => tab(() => wgemm.clearTuning()));

  test("a page multiplies the browser's own Float16Array", async () => {
    const result = await tab(async () => {
      const { device, adapter } = await wgemm.requestDevice();
      const context = await wgemm.createContext(device, { adapter });
      const a = { data: new Float16Array([0.5, 2, 3, 4]), shape: [2, 2] };
      const { data } = await context.matmul(a, a);
      return [data.constructor.name, ...data];
    });
    expect(result).toEqual(["Float16Array", 6.25, 9, 13.5, 22]);
  });

  test("a worker multiplies", async () => {
    expect(await tab(inWorker, ["square", [1, 2, 3, 4]])).toEqual([7, 10, 15, 22]);
  });

  test("what one tab tunes, another runs", async () => {
    const forced = "naive:tile=2x16";
    const tuned = await tab(async (kernel) => {
      const { device, adapter } = await wgemm.requestDevice();
      const context = await wgemm.createContext(device, { adapter });
      const square = { shape: [16, 16] };
      const { entry } = await context.tune({ op: "matmul", a: square, b: square }, { seconds: 0 });
      const before = await wgemm.loadTuning();
      // No planner would choose this, so it can only come from the table.
      await wgemm.saveTuning({ version: 1, entries: [{ ...entry, kernel }] });
      return { seconds: entry.seconds, storedUnasked: before.entries.length };
    }, forced);
    expect(tuned.seconds).toBeGreaterThan(0);
    expect(tuned.storedUnasked).toBe(0);
    const chosen = await otherTab(async () => {
      const { device, adapter } = await wgemm.requestDevice();
      const context = await wgemm.createContext(device, { adapter });
      context.addTuning(await wgemm.loadTuning());
      const square = { shape: [16, 16] };
      return (await context.compile({ op: "matmul", a: square, b: square })).plan().run.kernel;
    });
    expect(chosen).toContain(forced);
  });

  test("two tabs and a worker that save at once lose nothing", async () => {
    const names = ["tab", "other", "worker"].map((who) => [..."abcdef"].map((id) => who + id));
    const [first, second, third] = names.map((adapters) =>
      adapters.map((adapter) => tableOf(adapter)),
    );
    const saveAll = async (tables: TuningTable[]) => {
      await Promise.all(tables.map(wgemm.saveTuning));
    };
    await Promise.all([
      tab(saveAll, first),
      otherTab(saveAll, second),
      tab(inWorker, ["save", third]),
    ]);
    expect(await tab(storedAdapters)).toEqual(names.flat().sort());
  });

  const storedKernels = async () => (await wgemm.loadTuning()).entries.map(({ kernel }) => kernel);
  const save = (table: TuningTable) => wgemm.saveTuning(table);

  test("what a tab has loaded does not replace what another has saved since", async () => {
    const tableWith = (kernel: string, computeUnits: number): TuningTable => ({
      ...tableOf("gpu", kernel),
      calibrations: [{ adapter: "gpu", computeUnits } as Calibration],
    });
    await otherTab(save, tableWith("naive", 1));
    const loaded = await tab(() => wgemm.loadTuning());
    const newer = await otherTab(save, tableWith("direct", 2));
    expect(await tab(save, loaded)).toEqual(newer);
    expect(await tab(save, loaded)).toEqual(newer);
    expect(await otherTab(() => wgemm.loadTuning())).toEqual(newer);
  });

  test("of two tabs' winners the later one stays, whichever is saved last", async () => {
    const tune = async () => {
      const { device, adapter } = await wgemm.requestDevice();
      const context = await wgemm.createContext(device, { adapter });
      const square = { shape: [4, 4] };
      await context.tune({ op: "matmul", a: square, b: square }, { seconds: 0 });
      return context.tuning;
    };
    const earlier = await tab(tune);
    const later = { ...earlier, entries: [{ ...earlier.entries[0], kernel: "direct" }] };
    await otherTab(save, later);
    expect(await tab(save, earlier)).toEqual(later);
    const latest = await tab(tune);
    expect(await tab(save, latest)).toEqual(latest);
  });

  test("a tab can go back to a result that it has replaced itself", async () => {
    for (const kernel of ["naive", "direct", "naive"]) await tab(save, tableOf("gpu", kernel));
    expect(await otherTab(storedKernels)).toEqual(["naive"]);
  });

  test.each([['{"version": 1, "entr'], ['{"version": 2, "entries": []}'], [{ not: "text" }]])(
    "the stored value %j is reported and kept until it is cleared",
    async (damaged) => {
      await tab(rawValue, damaged);
      const error = expect.stringMatching(/^invalid-argument: .*stored tuning.*clearTuning/s);
      expect(await tab(storageErrors, tableOf("new"))).toEqual([error, error]);
      expect(await tab(rawValue)).toEqual(damaged);
      await tab(() => wgemm.clearTuning());
      expect(await tab(storedAdapters)).toEqual([]);
    },
  );

  test("a bad table is refused, and the stored one stays", async () => {
    await tab((table) => wgemm.saveTuning(table), tableOf("old"));
    const [, error] = await tab(storageErrors, { version: 1, entries: 7 } as never);
    expect(error).toMatch(/^invalid-argument: the tuning table/);
    expect(await tab(storedAdapters)).toEqual(["old"]);
  });
});
