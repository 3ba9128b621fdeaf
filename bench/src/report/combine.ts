// The results of several runs on one GPU, as if they were of one.
import type { Figures, Results } from "../results.ts";
import { type Case, titleOf } from "../suite.ts";

export interface Report extends Figures {
  /** Each with only the engines whose figures it gives. */
  runs: Results[];
}

/** Results of release 0.1 name the GPU only as wgemm's adapter. */
function gpuOf({ gpu, engines: { wgemm } }: Results): string | undefined {
  return gpu ?? (wgemm && "adapter" in wgemm ? wgemm.adapter : undefined);
}

function theOne<T>(what: string, values: (T | undefined)[]): T | undefined {
  const distinct = [...new Set(values)].filter((value) => value !== undefined);
  if (distinct.length > 1) throw new Error(`the runs differ in ${what}: ${distinct.join(", ")}`);
  return distinct[0];
}

function pick<T>(record: Record<string, T>, keeps: (key: string) => boolean): Record<string, T> {
  return Object.fromEntries(Object.entries(record).filter(([key]) => keeps(key)));
}

/** All of an engine's figures come from the last run in which it started. */
export function combine(runs: Results[]): Report {
  const report: Report = {
    gpu: theOne("their GPU", runs.map(gpuOf)),
    scale:
      theOne(
        "their scale",
        runs.map(({ scale }) => scale),
      ) ?? 1,
    engines: {},
    cases: [],
    outcomes: {},
    runs: [],
  };
  const sourceOf = (engine: string) =>
    runs.findLast(({ engines }) => "version" in (engines[engine] ?? {})) ??
    runs.findLast(({ engines }) => engine in engines);
  const cases = new Map<string, Case>();
  for (const run of runs) {
    const isSource = (engine: string) => sourceOf(engine) === run;
    const engines = pick(run.engines, isSource);
    if (Object.keys(engines).length > 0) report.runs.push({ ...run, engines });
    Object.assign(report.engines, engines);
    for (const item of run.cases) {
      const known = cases.get(item.id) ?? item;
      theOne(`the case ${item.id}`, [known, item].map(titleOf));
      cases.set(item.id, { ...known, ...item });
      const outcomes = pick(run.outcomes[item.id] ?? {}, isSource);
      report.outcomes[item.id] = { ...report.outcomes[item.id], ...outcomes };
    }
  }
  return { ...report, cases: [...cases.values()] };
}
