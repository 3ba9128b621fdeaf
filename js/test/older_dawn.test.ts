// Dawn from before August 2026, which takes only the older syntax of matrix loads and stores.
import { expect, test } from "vitest";
import { create } from "webgpu-0.4";
import { createContext } from "wgemm";
import { familyOf, jobsOf } from "./corpus/case.ts";
import { lavapipe, openContexts, requestNamelessDevice } from "./node/dawn.ts";
import { testJobs } from "./node/suite.ts";
import { ATTENTION_CASES_A_ROUND, attentionCases, SMALL_HEADS } from "./property/attention.ts";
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

// A kernel's whole name holds its syntax, so the choice is left to the planner.
const attention = attentionCases(0, ATTENTION_CASES_A_ROUND, SMALL_HEADS).map((item) => ({
  ...item,
  candidate: undefined,
}));
const jobs = jobsOf([...propertyCases(0, CASES_A_ROUND), ...attention]);
const onMatrices = jobs.filter(({ kernel }) => familyOf(kernel) === "subgroup_matrix");
testJobs(onMatrices, await openContexts(gpu), ["subgroup_matrix"]);
