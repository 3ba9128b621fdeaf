// Dawn from before August 2026, which takes only the older syntax of matrix loads and stores.
import { expect, test } from "vitest";
import { create } from "webgpu-0.4";
import { createContext, createPlanner } from "wgemm";
import { familyOf, jobsOf } from "./corpus/case.ts";
import { lavapipe, openContexts, requestNamelessDevice } from "./node/dawn.ts";
import { testJobs } from "./node/suite.ts";
import { CASES_A_ROUND, propertyCases } from "./property/cases.ts";

const gpu = lavapipe(8, create);

test("the planner still chooses matrices, in the older syntax", async () => {
  const { device, adapter } = await requestNamelessDevice(gpu);
  const context = await createContext(device, { adapter });
  const f16 = { dtype: "f16", shape: [512, 512] } as const;
  const { run, shaders } = (await context.compile({ op: "matmul", a: f16, b: f16 })).plan();
  expect(run.kernel).toMatch(/^subgroup_matrix/);
  expect(shaders[run.dispatches[0].shader].source).not.toMatch(/subgroupMatrixLoad<[^(]*_major>/);
});

test("attention, whose matrices need the newer syntax, takes another family", async () => {
  const { device, adapter } = await requestNamelessDevice(gpu);
  const context = await createContext(device, { adapter });
  const f16 = { dtype: "f16", shape: [1, 8, 512, 16] } as const;
  const problem = { op: "attention", q: f16, k: f16, v: f16 } as const;
  expect((await createPlanner(problem, context.caps)).plan().run.kernel).toMatch(
    /^subgroup_matrix/,
  );
  const { kernel, verification } = await context.measure(problem, { seconds: 0 });
  expect(familyOf(kernel)).not.toBe("subgroup_matrix");
  expect(verification.passed).toBe(true);
});

const jobs = jobsOf(propertyCases(0, CASES_A_ROUND));
const onMatrices = jobs.filter(({ kernel }) => familyOf(kernel) === "subgroup_matrix");
testJobs(onMatrices, await openContexts(gpu), ["subgroup_matrix"]);
