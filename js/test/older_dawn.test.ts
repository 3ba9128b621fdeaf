// Dawn from before August 2026, which takes only the older syntax of matrix loads and stores.
import { expect, test } from "vitest";
import { create } from "webgpu-0.4";
import { familyOf, jobsOf } from "./corpus/case.ts";
import { lavapipe, openContexts } from "./node/dawn.ts";
import { testJobs } from "./node/suite.ts";
import { CASES_A_ROUND, propertyCases } from "./property/cases.ts";

const contexts = await openContexts(lavapipe(8, create));

test("the planner still chooses matrices, in the older syntax", async () => {
  const f16 = { dtype: "f16", shape: [512, 512] } as const;
  const { run, shaders } = (
    await contexts.adapter.compile({ op: "matmul", a: f16, b: f16 })
  ).plan();
  expect(run.kernel).toMatch(/^subgroup_matrix/);
  expect(shaders[run.dispatches[0].shader].source).not.toMatch(/subgroupMatrixLoad<[^(]*_major>/);
});

const jobs = jobsOf(propertyCases(0, 2 * CASES_A_ROUND));
const onMatrices = jobs.filter(({ kernel }) => familyOf(kernel) === "subgroup_matrix");
testJobs(onMatrices, contexts, ["subgroup_matrix"]);
