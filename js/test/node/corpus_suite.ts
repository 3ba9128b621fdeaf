import { expect, test } from "vitest";
import { jobsOf } from "../corpus/case.ts";
import { isOffered } from "../corpus/runner.ts";
import { readCorpus } from "./corpus_files.ts";
import { lavapipe, openContexts } from "./dawn.ts";
import { testJobs } from "./suite.ts";
import { fragmentsMissedBy, isQuickTier, needsMatrices, quickJobsOf } from "./tier.ts";

const corpus = readCorpus(new URL("../../../tests/corpus/", import.meta.url));

// The C++ tests run the other quick jobs, with the same shaders. Only Dawn has matrices, and only
// in JavaScript can a context be given a smaller binding limit.
const quickJobs = quickJobsOf(corpus).filter(
  ({ testCase, kernel }) => testCase.smoke || testCase.maxBindingBytes || needsMatrices(kernel),
);

/** Every other job, so that two processes can share the corpus. */
export async function testCorpusHalf(half: 0 | 1): Promise<void> {
  const contexts = await openContexts(lavapipe());
  const caps = { adapter: contexts.adapter.caps, default: contexts.default.caps };
  const jobs = isQuickTier ? quickJobs : jobsOf(corpus);
  testJobs(
    jobs.filter((_, index) => index % 2 === half),
    contexts,
  );
  if (half === 1) return;

  test("the quick tier reaches every family, loader and epilogue", async () => {
    const offered = quickJobs.filter(({ kernel, device }) => isOffered(kernel, caps[device]));
    expect(await fragmentsMissedBy(offered, caps)).toEqual([]);
  });
  test("a case's quick kernels are among its own", () => {
    for (const { kernels, quick = [] } of corpus)
      expect(kernels).toEqual(expect.arrayContaining(quick));
  });
}
