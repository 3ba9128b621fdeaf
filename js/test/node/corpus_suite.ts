import { families, jobsOf } from "../corpus/case.ts";
import { readCorpus } from "./corpus_files.ts";
import { lavapipe, openContexts } from "./dawn.ts";
import { testJobs } from "./suite.ts";

const corpus = readCorpus(new URL("../../../tests/corpus/", import.meta.url));

/** Every other case, so that two processes can share the corpus. */
export async function testCorpusHalf(half: 0 | 1): Promise<void> {
  const jobs = jobsOf(corpus.filter((_, index) => index % 2 === half));
  testJobs(jobs, await openContexts(lavapipe()), families);
}
