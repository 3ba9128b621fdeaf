// The package follows a table file that 0.1 wrote.
import { test } from "node:test";
import { create } from "webgpu";
import { parseTuning } from "wgemm";
import { readFixture } from "../common/fixtures.mjs";
import { checkPlanned, checkPlannedInFull, checkRun } from "./use.mjs";

const table = await parseTuning(readFixture("tuning.json"));
// Dawn for Node crashes if this is collected.
globalThis.gpu = create([]);
const { gpu } = globalThis;

test("on the device that 0.1 described", async () => {
  await checkPlanned(table, JSON.parse(readFixture("devices.json"))[0].caps);
});

test("on this device, at the default limits", () => checkRun(table, { gpu }));

test("on this device, with all of its features", async (t) => {
  if (!(await checkPlannedInFull(table, { gpu }))) t.skip("its features are not the stored ones");
});
