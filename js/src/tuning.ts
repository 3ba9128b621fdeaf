// Tuning tables: the kernels that were measured to be fastest.
import { type Core, sharedCore } from "./core.js";
import { refuse } from "./error.js";
import { snapshot, stringify } from "./json.js";
import { warn } from "./warning.js";

/** What tuning found for one bucket of problems on one device. The first five fields are its key. */
export interface TuningEntry {
  adapter: string;
  implementation: string;
  features: string;
  /** The operands' types and layouts. */
  kind: string;
  /** Each is rounded up. */
  sizes: readonly [batch: number, m: number, n: number, k: number];
  /** As the option `kernel` takes it. */
  kernel: string;
  seconds: number;
  /** The cost model's choice. */
  defaultKernel: string;
  /** 0 if that could not be timed. */
  defaultSeconds: number;
}

/** What `calibrate` measured of one device. A figure of 0 was not measured, or was too noisy to tell. */
export interface Calibration {
  /** With `implementation`, the key. */
  adapter: string;
  implementation: string;
  computeUnits: number;
  /** In f32. A multiply-add counts as two. */
  flopsPerSecond: number;
  /** With subgroup matrices. */
  matrixFlopsPerSecond: number;
  /** Read from the device's memory, not from its caches. */
  bytesPerSecond: number;
  /** What one more tiny dispatch adds to a pass. */
  launchSeconds: number;
  /** The workgroup memory that a unit's workgroups share. */
  workgroupBytesPerUnit: number;
  /** Beyond these a thread spills. */
  registersPerThread: number;
  /** How far repeated measurements disagreed: a ratio from 1 up. */
  spread: number;
}

/** Plain data. `JSON.stringify` makes of it a file that the C++ library reads too. */
export interface TuningTable {
  readonly version: 1;
  readonly entries: readonly TuningEntry[];
  /** Left out if there are none. */
  readonly calibrations?: readonly Calibration[];
}

export const emptyTuning: TuningTable = Object.freeze({ version: 1, entries: Object.freeze([]) });

export function mergeIn(core: Core, tables: readonly TuningTable[]): TuningTable {
  const texts = tables.map((table) => ["the tuning table", stringify(table ?? null, "table")]);
  return core.exchange(texts, core.exports.tuningMerge);
}

/** For a table that the core has accepted. `misspeltFeatures` in src/table/key.h is its twin. */
export function warnOfFeatures(table: TuningTable): void {
  snapshot("table", table).entries.forEach(({ features = "" }, index) => {
    if (/^(f16, )?(subgroups, )?(matrices, )?\d+ KiB$/.test(features)) return;
    warn(
      `table.entries[${index}].features is "${features}", so the entry may be skipped; expected a list such as "f16, subgroups, matrices, 48 KiB"`,
    );
  });
}

/** Checks the tables and joins them. Of entries with the same key, the last one stays. */
export async function mergeTuning(...tables: TuningTable[]): Promise<TuningTable> {
  const copies = tables.map((table) => snapshot("table", table));
  return mergeIn(await sharedCore(), copies);
}

/** Reads and checks a table's JSON. Errors begin with `name`, for which a file's is best. */
export async function parseTuning(text: string, name = "the tuning table"): Promise<TuningTable> {
  if (typeof text !== "string") refuse("text", text, "a string of JSON");
  const core = await sharedCore();
  return core.exchange([[String(name), text]], core.exports.tuningMerge);
}
