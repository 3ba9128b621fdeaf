// The corpus's smoke cases and its runner, which Check loads when it first runs.
import type * as corpus from "#corpus";
import { type Case, familyOf } from "../../js/test/corpus/case.ts";
import { runCase } from "../../js/test/corpus/runner.ts";
import { chooseJobs, needsFeature } from "./choose.ts";

/** vite.config.ts picks them from tests/corpus. */
declare const SMOKE_CASES: Case[];

export const listJobs: typeof corpus.listJobs = (caps) =>
  chooseJobs(SMOKE_CASES, caps).map((job) => ({
    ...job,
    op: job.testCase.problem.op,
    family: familyOf(job.kernel),
    isOptional: needsFeature(job.kernel),
    run: (context, onKernel) => runCase(context, job.testCase, job.kernel, onKernel),
  }));
