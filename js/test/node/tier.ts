// What the quick tier runs, which docs/testing.md describes.
import { readdirSync } from "node:fs";
import { createPlanner, type DeviceCaps } from "wgemm";
import {
  attentionFamilies,
  type Case,
  type DeviceKind,
  familyOf,
  type Job,
  jobsOf,
  settingsOf,
} from "../corpus/case.ts";

export const isQuickTier = process.env.WGEMM_TEST_TIER === "quick";

export const needsMatrices = (kernel: string) => familyOf(kernel).startsWith("subgroup_matrix");

export function needsFeature(kernel: string): boolean {
  return needsMatrices(kernel) || settingsOf(kernel).includes("subgroups=1");
}

/** Each quick kernel on one device: the default one, if the case and the kernel allow. */
export function quickJobsOf(cases: Case[]): Job[] {
  return jobsOf(cases.map((item) => ({ ...item, kernels: item.quick ?? item.kernels }))).filter(
    ({ testCase, kernel, device }) =>
      testCase.devices?.length === 1 || needsFeature(kernel) === (device === "adapter"),
  );
}

/** The fragments of families, loaders and epilogues that the device could run and no job does. */
export async function fragmentsMissedBy(jobs: Job[], caps: Record<DeviceKind, DeviceCaps>) {
  const missed = new Set(
    ["multiply", "address", "load", "epilogue", "activation"].flatMap((folder) =>
      readdirSync(new URL(`../../../shaders/${folder}`, import.meta.url)).map(
        (file) => `${folder}/${file.replace(".wgsl", "")}`,
      ),
    ),
  );
  for (const name of [...attentionFamilies, "merge"]) missed.add(`attention/${name}`);
  if (!caps.adapter.subgroupMatrix) {
    for (const folder of ["multiply", "attention"]) missed.delete(`${folder}/subgroup_matrix`);
    for (const name of ["multiply/matrix_packed", "address/blocked"]) missed.delete(name);
  }
  for (const { testCase, kernel, device } of jobs) {
    const options = { kernel: kernel === "auto" ? "" : kernel };
    for (const { source } of (await createPlanner(testCase.problem, caps[device], options))
      .shaders) {
      for (const [, name] of source.matchAll(/^\/\/ ---- ([^,\n]+)/gm)) missed.delete(name);
    }
  }
  return [...missed];
}
