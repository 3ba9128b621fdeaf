import { describe, expect, test } from "vitest";
import { type Context, createContext, recommendedRequest } from "wgemm";
import {
  attentionFamilies,
  families,
  jobsOf,
  packedFamilies,
  permittedFamilies,
  weightsFamilies,
} from "../corpus/case.ts";
import { ATTENTION_CASES_A_ROUND, attentionCases, SMALL_HEADS } from "../property/attention.ts";
import { CASES_A_ROUND, propertyCases } from "../property/cases.ts";
import { LAYER_CASES_A_ROUND, layerCases, QUICK_LAYER_CASES } from "../property/layers.ts";
import { PACKED_CASES_A_ROUND, packedCases, QUICK_PACKED_CASES } from "../property/packed.ts";
import { PASS_CASES_A_ROUND, passCases, QUICK_PASS_CASES } from "../property/passes.ts";
import { QUICK_WEIGHTS_CASES, WEIGHTS_CASES_A_ROUND, weightsCases } from "../property/weights.ts";
import { lavapipe, onRealGpu, openContext } from "./dawn.ts";
import { testJobs } from "./suite.ts";
import { isQuickTier, needsFeature } from "./tier.ts";

/** lavapipe also offers its matrices at sizes where they give no result. */
async function openWithoutMatrices(gpu: GPU): Promise<Context> {
  const adapter = (await gpu.requestAdapter()) as GPUAdapter;
  const request = recommendedRequest(adapter);
  const requiredFeatures = request.requiredFeatures.filter((name) => !name.endsWith("matrix"));
  return createContext(await adapter.requestDevice({ ...request, requiredFeatures }), { adapter });
}

/** The size is also the seed, so each size sees other cases. test/node/conformance.ts runs more. */
export async function testProperties(subgroupSize: number): Promise<void> {
  const gpu = lavapipe(subgroupSize);
  const matricesWork = subgroupSize === 8;
  const contexts = {
    adapter: await (matricesWork ? openContext(gpu) : openWithoutMatrices(gpu)),
    default: await openContext(gpu, "default"),
  };
  if (!onRealGpu) {
    test(`subgroups have ${subgroupSize} threads`, () => {
      const { subgroupMinSize, subgroupMaxSize } = contexts.adapter.caps;
      expect([subgroupMinSize, subgroupMaxSize]).toEqual([subgroupSize, subgroupSize]);
    });
  }
  const works = (family: string) => matricesWork || !family.startsWith("subgroup_matrix");
  describe("attention", () => {
    const cases = isQuickTier
      ? attentionCases(subgroupSize, ATTENTION_CASES_A_ROUND, SMALL_HEADS)
      : attentionCases(subgroupSize, 6 * ATTENTION_CASES_A_ROUND);
    testJobs(jobsOf(cases), contexts, attentionFamilies.filter(works));
  });
  if (matricesWork || !isQuickTier) {
    describe("weights", () => {
      const count = isQuickTier ? QUICK_WEIGHTS_CASES : WEIGHTS_CASES_A_ROUND;
      testJobs(jobsOf(weightsCases(subgroupSize, count)), contexts, weightsFamilies.filter(works));
    });
    describe("layers", () => {
      const count = isQuickTier ? QUICK_LAYER_CASES : 2 * LAYER_CASES_A_ROUND;
      testJobs(jobsOf(layerCases(subgroupSize, count)), contexts, families.filter(works));
    });
    describe("passes", () => {
      const count = isQuickTier ? QUICK_PASS_CASES : 3 * PASS_CASES_A_ROUND;
      const expected = ["subgroup_matrix", ...permittedFamilies].filter(works);
      testJobs(jobsOf(passCases(subgroupSize, count)), contexts, expected);
    });
    describe("packed", () => {
      const count = isQuickTier ? QUICK_PACKED_CASES : 3 * PACKED_CASES_A_ROUND;
      const others = isQuickTier ? ["gemv"] : ["gemv", "subgroup_matrix", "tiled", "direct"];
      const expected = [...packedFamilies, ...others].filter(works);
      testJobs(jobsOf(packedCases(subgroupSize, count)), contexts, expected);
    });
  }

  const jobs = jobsOf(propertyCases(subgroupSize, CASES_A_ROUND));
  if (isQuickTier && !matricesWork) {
    // No other kernel can tell one size of subgroup from another.
    const onSubgroups = jobs.filter(({ kernel }) => needsFeature(kernel));
    testJobs(onSubgroups, contexts, ["direct", "gemv"]);
    return;
  }
  testJobs(jobs, contexts, families.filter(works));
}
