// When each entry and calibration was found. A table does not say, and the storage needs to know
// which of two tabs has the newer result.
import type { Calibration, TuningEntry, TuningTable } from "./tuning.js";

export type Finding = TuningEntry | Calibration;

/** In milliseconds since 1970, by {@link idOf}. */
export type Dates = Map<string, number>;

/** Of the results that this page or worker has measured, loaded or saved. */
const known: Dates = new Map();
let latest = 0;

export function resultsOf({ entries, calibrations = [] }: TuningTable): Finding[] {
  return [...entries, ...calibrations];
}

/** The result must come from the core, which always writes the same fields in the same order. */
export function idOf(result: Finding): string {
  return JSON.stringify(result);
}

export function dateOf(result: Finding): number | undefined {
  return known.get(idOf(result));
}

/** It is later than every date that is known, even if the clock has been set back. */
export function markAsNew(result: Finding): void {
  latest = Math.max(Date.now(), latest + 1);
  known.set(idOf(result), latest);
}

/** A result that wgemm 0.1 stored has no date, and counts as the oldest. */
export function learnDates(table: TuningTable, dates: Dates): void {
  for (const id of resultsOf(table).map(idOf)) {
    const date = Math.max(dates.get(id) ?? 0, known.get(id) ?? 0);
    known.set(id, date);
    latest = Math.max(latest, date);
  }
}

export function forgetDate(result: Finding): void {
  known.delete(idOf(result));
}

/** Dates that cannot be read are not worth refusing a table for. */
export function parseDates(stored: unknown): Dates {
  try {
    const pairs: [string, number][] = JSON.parse(stored as string);
    return new Map(pairs.filter(([, date]) => Number.isFinite(date)));
  } catch {
    return new Map();
  }
}

export function stringifyDates(table: TuningTable): string {
  return JSON.stringify(resultsOf(table).map((result) => [idOf(result), dateOf(result)]));
}
