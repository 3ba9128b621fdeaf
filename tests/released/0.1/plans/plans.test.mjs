// A host of version 1 runs the plans that 0.1 exported, and those that are exported now.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createPlanner } from "wgemm";
import { readFixture } from "../common/fixtures.mjs";
import { json, write } from "../common/program.mjs";
import { caps, cases } from "./cases.mjs";
import { openDevice, runPlan } from "./host.mjs";

const device = await openDevice();
after(() => device.destroy());
write("caps.json", JSON.stringify([{ caps }]));

for (const [name, sample] of Object.entries(cases)) {
  const { words, problem, options, inputs, sharing, shape, expected } = sample;
  const check = async (plan) => {
    assert.deepEqual([plan.run.outDType, plan.run.outShape], ["f32", shape]);
    if (name === "split") assert.ok(plan.bufferBytes.scratch > 0);
    const out = new Float32Array(await runPlan(device, plan, inputs, sharing));
    // The sum turns a negative zero into zero.
    assert.deepEqual(
      Array.from(out, (value) => value + 0),
      expected,
    );
  };

  test(`${name}, as 0.1 exported it`, () => check(JSON.parse(readFixture(`plans/${name}.json`))));

  test(`${name}, from the package`, async () => {
    const planner = await createPlanner(problem, caps, options);
    await check(JSON.parse(JSON.stringify(planner.plan())));
  });

  if (words) test(`${name}, from emit`, () => check(json(`emit ${words} --caps caps.json`)));
}
