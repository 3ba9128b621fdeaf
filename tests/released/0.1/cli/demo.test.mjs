// demo has no --seconds and takes several, so it has a file to itself that can run beside others.
import assert from "node:assert/strict";
import { test } from "node:test";
import { json, wgemm } from "../common/program.mjs";

test("demo", () => {
  const [{ name }] = json("devices");
  const device = `--adapter ${name.split(" ")[0]} --default-limits --tuning none.json`;
  assert.ok(wgemm(`demo --size 4 ${device}`).stdout.includes(name));
});
