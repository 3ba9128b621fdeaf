// Runs the shared corpus in a browser.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "vite";
import { afterAll, expect, test } from "vitest";
import type { DeviceCaps } from "wgemm";
import { expand, type Job, jobsOf } from "../../../js/test/corpus/case.ts";
import { isOffered } from "../../../js/test/corpus/runner.ts";
import { readCorpus } from "../../../js/test/node/corpus_files.ts";
import { fragmentsMissedBy, isQuickTier, quickJobsOf } from "../../../js/test/node/tier.ts";
import { ATTENTION_CASES_A_ROUND, attentionCases } from "../../../js/test/property/attention.ts";
import { CASES_A_ROUND, propertyCases } from "../../../js/test/property/cases.ts";
import { launchers } from "../support/browsers.ts";
import { serve } from "../support/server.ts";

const runsAll = process.env.WGEMM_TEST_CORPUS === "all";
const corpus = [
  ...readCorpus(new URL("../../../tests/corpus/", import.meta.url)),
  ...propertyCases(1, runsAll ? CASES_A_ROUND : 0),
  ...attentionCases(1, runsAll ? ATTENTION_CASES_A_ROUND : 0),
];

/** As strings, which a problem may hold in their place. */
function keepInfinities(_: string, value: unknown): unknown {
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

const MOST_RUNS = 32;

/**
 * A browser takes too long over the whole corpus, which WGEMM_TEST_CORPUS=all runs. In the
 * exhaustive tier each case runs once, on the kernel and device that have had the fewest turns,
 * unless it is large (it has `samples`) or long.
 */
function oneForEachCase(jobs: Job[]): Job[] {
  const chosen: Job[] = [];
  const turnsOf = (job: Job) =>
    chosen.filter(({ kernel, device }) => kernel === job.kernel && device === job.device).length;
  for (const item of corpus) {
    if (item.samples || item.runs.flatMap(expand).length > MOST_RUNS) continue;
    const own = jobs.filter(({ testCase }) => testCase === item);
    chosen.push(...own.sort((a, b) => turnsOf(a) - turnsOf(b)).slice(0, 1));
  }
  return chosen;
}

export async function testCorpusIn(name: keyof typeof launchers): Promise<void> {
  const outDir = mkdtempSync(join(tmpdir(), "wgemm-"));
  await build({
    root: import.meta.dirname,
    configFile: join(import.meta.dirname, "../../vite.config.ts"),
    logLevel: "error",
    build: { outDir, minify: false },
  });
  const server = await serve(outDir);
  const browser = await launchers[name]();
  afterAll(async () => {
    await browser.close();
    await server.close();
    rmSync(outDir, { recursive: true });
  });
  const page = await browser.newPage();
  await page.goto(server.url);
  const call = <T>(method: string, argument: unknown) =>
    page.evaluate(`${method}(${JSON.stringify(argument, keepInfinities)})`) as Promise<T>;

  const caps = {
    adapter: await call<DeviceCaps>("capsOf", "adapter"),
    default: await call<DeviceCaps>("capsOf", "default"),
  };
  const offered = ({ kernel, device }: Job) => isOffered(kernel, caps[device]);
  const smoke = quickJobsOf(corpus.filter((item) => item.smoke)).filter(offered);
  const all = jobsOf(corpus).filter(offered);
  const more = runsAll ? all : isQuickTier ? [] : oneForEachCase(all);
  for (const job of new Map([...smoke, ...more].map((one) => [one.name, one])).values()) {
    test.concurrent(job.name, () => call("runJob", job));
  }
  test("the smoke cases reach every family, loader and epilogue", async () => {
    expect(await fragmentsMissedBy(smoke, caps)).toEqual([]);
  });
}
