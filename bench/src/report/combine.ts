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

/** An engine's figure for a case comes from the last run that has one. */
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
  const sourceOf = (engine: string, id: string) =>
    runs.findLast(({ outcomes }) => outcomes[id]?.[engine]);
  const hasStarted = (engine: string) =>
    runs.some((run) => "version" in (run.engines[engine] ?? {}));
  const cases = new Map<string, Case>();
  for (const run of runs) {
    const engines = pick(
      run.engines,
      (engine) => !hasStarted(engine) || run.cases.some(({ id }) => sourceOf(engine, id) === run),
    );
    if (Object.keys(engines).length > 0) report.runs.push({ ...run, engines });
    Object.assign(report.engines, engines);
    for (const item of run.cases) {
      const known = cases.get(item.id) ?? item;
      theOne(`the case ${item.id}`, [known, item].map(titleOf));
      // The order is that of the last run.
      cases.delete(item.id);
      cases.set(item.id, { ...known, ...item });
      report.outcomes[item.id] = { ...report.outcomes[item.id], ...run.outcomes[item.id] };
    }
  }
  return { ...report, cases: [...cases.values()] };
}
