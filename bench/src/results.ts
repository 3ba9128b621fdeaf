// The JSON that a run writes, and that the tables and the chart are made from.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { currentName } from "./roster.ts";
import { type Case, isQuantized, termsOf } from "./suite.ts";

/** What an engine says of itself once it has a device. */
export interface About {
  version: string;
  adapter: string;
  driver?: string;
}

export interface Timed {
  /** The median for one product or convolution. */
  seconds: number;
  /** The largest error among the sampled outputs, over the size of a typical output. */
  error: number;
  /** wgemm's kernel, or the layout in which a peer was fastest. */
  variant: string;
  clock: "timestamps" | "wall";
  /** What the engine takes for a product that is next to no work. */
  callSeconds?: number;
}

/** `unsupported` is an engine's own limit. `failed` is a wrong result, a crash or a hang. */
export type Outcome = Timed | { unsupported: string } | { failed: string };

export interface Results {
  command: string;
  date: string;
  host: string;
  /** How many times smaller than the suite's the sizes were. */
  scale: number;
  engines: Record<string, About | { absent: string }>;
  cases: Case[];
  /** By case, and then by engine. */
  outcomes: Record<string, Record<string, Outcome>>;
}

/** How many outputs of each result are compared with float64. */
export const SAMPLES = 256;
/** Inputs are uniform from -1 to 1, and the scales of quantized weights this much smaller. */
export const SCALE_MAGNITUDE = 1 / 16;

/** `maxError` over the root mean square of an output. */
export function relativeError(item: Case, maxError: number): number {
  const FOUR_BIT_CODE = Math.sqrt(21.5);
  const weight = isQuantized(item) ? FOUR_BIT_CODE * SCALE_MAGNITUDE : 1;
  return maxError / ((weight * Math.sqrt(termsOf(item))) / 3);
}

export function timedIn(results: Results, item: Case, engine: string): Timed | undefined {
  const outcome = results.outcomes[item.id]?.[engine];
  return outcome && "seconds" in outcome ? outcome : undefined;
}

/** Such a time tells of the engine's cost on the CPU, and little of its kernel. */
export function isCpuBound({ seconds, callSeconds = 0 }: Timed): boolean {
  return seconds < 1.5 * callSeconds;
}

/** A run that is killed leaves the last whole file. */
export function save(path: string, results: Results): void {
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
