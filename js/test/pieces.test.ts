// Random cases on a device whose bindings are so small that nearly every product is cut up.
import { expect, test } from "vitest";
import { createContext, type Matmul, recommendedRequest, upTo } from "wgemm";
import { families, jobsOf } from "./corpus/case.ts";
import { runCase } from "./corpus/runner.ts";
import { lavapipe } from "./node/dawn.ts";
import { testJobs } from "./node/suite.ts";
import { CASES_A_ROUND, propertyCases } from "./property/cases.ts";

const gpu = lavapipe();
const adapter = (await gpu.requestAdapter()) as GPUAdapter;
const request = recommendedRequest(adapter);
const device = await adapter.requestDevice(request);
// A device cannot be asked for less than the default, but the planner can be told less.
const limits = { ...request.requiredLimits, maxStorageBufferBindingSize: 4096 };
Object.defineProperty(device, "limits", { value: limits });
const context = await createContext(device, { adapter });

// A realigning copy is never cut, so here it is the planner's to choose.
const jobs = jobsOf(propertyCases(1, CASES_A_ROUND)).map((job) => ({
  ...job,
  kernel: job.kernel.replace("realign=1,", ""),
}));
testJobs(jobs, { adapter: context, default: context }, families);

test("a middle size is cut further, to fit the scratch of the largest", async () => {
  const [n, k, most] = [24, 56, 32];
  const problem: Matmul = {
    op: "matmul",
    a: { dtype: "f16", shape: [upTo(most), k] },
    b: { shape: [k, n] },
  };
  const kernel = "naive:split=1";
  const op = await context.compile(problem, { kernel });
  const wantsMore = Array.from({ length: most }, (_, m) => m).filter(
    (m) => op.plan({ a: { shape: [m, k] } }).run.scratchBytes > op.scratchBytes(),
  );
  expect(wantsMore).not.toEqual([]);
  const runs = wantsMore.map((m) => ({ a: { shape: [m, k] }, out: { shape: [m, n] } }));
  await runCase(context, { name: "", problem, kernels: [], runs }, kernel);
});
