// Results in files.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Results } from "./results.ts";
import { currentName } from "./roster.ts";

/** A run that is killed leaves the last whole file. */
export function save(path: string, results: object): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.part`, `${JSON.stringify(results, null, 1)}\n`);
  renameSync(`${path}.part`, path);
}

function withCurrentNames<T>(byEngine: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(byEngine).map(([name, it]) => [currentName(name), it]));
}

export function load(path: string): Results {
  const text = readFileSync(path, "utf8");
  let results: Partial<Results> | null;
  try {
    results = JSON.parse(text);
  } catch (cause) {
    throw new Error(`${path} is not JSON: ${(cause as Error).message}`);
  }
  if (!Array.isArray(results?.cases) || !results.outcomes || !results.engines) {
    throw new Error(`${path} does not hold the results of a run of the suite`);
  }
  const { outcomes } = results;
  for (const [id, byEngine] of Object.entries(outcomes)) outcomes[id] = withCurrentNames(byEngine);
  return { ...results, engines: withCurrentNames(results.engines) } as Results;
}
