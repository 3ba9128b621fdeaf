// The command line follows a table file that 0.1 wrote.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { test } from "node:test";
import { loadNpy, saveNpy } from "../common/arrays.mjs";
import { checkKernel } from "../common/expect.mjs";
import { readFixture } from "../common/fixtures.mjs";
import { json, pathOf, read, wgemm, write } from "../common/program.mjs";
import { cases, renamed } from "./cases.mjs";

const stored = readFixture("tuning.json");
write("caps.json", readFixture("devices.json"));
write("stored.json", stored);
mkdirSync(pathOf("home/.cache/wgemm"), { recursive: true });
write("home/.cache/wgemm/tuning.json", stored);
write("live.json", JSON.stringify(renamed(JSON.parse(stored), json("devices")[0].name)));
const [first] = cases;

function checkPlanned(table) {
  for (const { words, kernel } of cases) {
    checkKernel(json(`explain ${words} --caps caps.json --tuning ${table}`).kernel, kernel);
  }
}

test("on the device that 0.1 described", () => checkPlanned("stored.json"));

test("from each place where it is looked for", () => {
  const unset = { XDG_CACHE_HOME: "", LOCALAPPDATA: "", HOME: "" };
  for (const place of [
    { XDG_CACHE_HOME: pathOf("home/.cache") },
    { LOCALAPPDATA: pathOf("home/.cache") },
    { HOME: pathOf("home") },
  ]) {
    const plan = json(`emit ${first.words} --caps caps.json`, { env: { ...unset, ...place } });
    checkKernel(plan.run.kernel, first.kernel);
  }
});

test("but not with --untuned", () => {
  const env = { XDG_CACHE_HOME: pathOf("home/.cache") };
  const { kernel } = json(`explain ${first.words} --caps caps.json --untuned`, { env });
  assert.throws(() => checkKernel(kernel, first.kernel));
});

test("after tune has added to it", () => {
  write("grown.json", stored);
  wgemm("tune matmul 4 --family naive --seconds 0.001 --default-limits --tuning grown.json");
  assert.equal(
    JSON.parse(read("grown.json")).entries.length,
    JSON.parse(stored).entries.length + 1,
  );
  checkPlanned("grown.json");
});

test("in bench", () => {
  for (const { words, kernel } of cases) {
    const options = "--seconds 0.001 --samples 0 --default-limits --tuning live.json";
    const [result] = json(`bench ${words} ${options}`).results;
    checkKernel(result.kernel, kernel);
    assert.ok(result.verification.passed);
  }
});

test("in matmul", () => {
  saveNpy("a.npy", [20, 48], Array(20 * 48).fill(2));
  saveNpy("b.npy", [48, 40], Array(48 * 40).fill(2));
  const { stderr } = wgemm("matmul a.npy b.npy -o c.npy --default-limits --tuning live.json");
  checkKernel(stderr.match(/\w+:\w+=[\w=,]+/)[0], first.kernel);
  assert.deepEqual(loadNpy("c.npy").values, Array(20 * 40).fill(192));
});
