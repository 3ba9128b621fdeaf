// One tuning table for each origin, kept in IndexedDB, which pages and workers share.
import { refuse, WgemmError } from "./error.js";
import {
  dateOf,
  type Finding,
  forgetDate,
  idOf,
  learnDates,
  markAsNew,
  parseDates,
  resultsOf,
  stringifyDates,
} from "./result_dates.js";
import { mergeTuning, parseTuning, type TuningTable } from "./tuning.js";

const DATABASE = "wgemm";
const STORE = "tuning";
/**
 * The first two each hold a table as JSON. wgemm 0.1 reads only the first, and would refuse
 * calibrations or dates there.
 */
const KEYS = ["table", "calibrations", "dates"] as const;

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Runs `body` in a transaction, and gives its result once that is committed. */
async function transact<T>(mode: IDBTransactionMode, body: (store: IDBObjectStore) => Promise<T>) {
  let database: IDBDatabase | undefined;
  try {
    const opening = indexedDB.open(DATABASE, 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    database = await settled(opening);
    const transaction = database.transaction(STORE, mode);
    const committed = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    const [result] = await Promise.all([body(transaction.objectStore(STORE)), committed]);
    return result;
  } catch (cause) {
    const isFull = (cause as Error | null)?.name === "QuotaExceededError";
    const message = `the browser's storage cannot be used: ${cause}`;
    throw new WgemmError(isFull ? "out-of-memory" : "not-applicable", message, { cause });
  } finally {
    database?.close();
  }
}

function readAll(store: IDBObjectStore): Promise<unknown[]> {
  return Promise.all(KEYS.map((key) => settled(store.get(key))));
}

async function parseStored([table, calibrations, dates]: unknown[]): Promise<TuningTable> {
  const name = "the browser's stored tuning, which only clearTuning() deletes";
  const tables: TuningTable[] = [];
  for (const stored of [table, calibrations]) {
    if (stored === undefined) continue;
    if (typeof stored !== "string") refuse(`${name},`, stored, "a string of JSON");
    tables.push(await parseTuning(stored, name));
  }
  const stored = await mergeTuning(...tables);
  learnDates(stored, parseDates(dates));
  return stored;
}

/** Of results with the same key, the newest stays. In a tie that is the stored one. */
function mergeByDate(given: TuningTable, stored: TuningTable): Promise<TuningTable> {
  for (const result of resultsOf(given)) {
    if (dateOf(result) === undefined) markAsNew(result);
  }
  const oldestFirst = <T extends Finding>(results: T[]) =>
    [...new Map(results.map((result) => [idOf(result), result])).values()].sort(
      (x, y) => (dateOf(x) ?? 0) - (dateOf(y) ?? 0),
    );
  return mergeTuning({
    version: 1,
    entries: oldestFirst([...given.entries, ...stored.entries]),
    calibrations: oldestFirst([...(given.calibrations ?? []), ...(stored.calibrations ?? [])]),
  });
}

/** Whoever replaces a result may want it back, and then it must count as new. */
function forgetReplaced(stored: TuningTable, merged: TuningTable): void {
  const kept = new Set(resultsOf(merged).map(idOf));
  for (const result of resultsOf(stored)) {
    if (!kept.has(idOf(result))) forgetDate(result);
  }
}

/**
 * The table that {@link saveTuning} has kept for this origin, or an empty one.
 *
 * @example
 * context.addTuning(await loadTuning());
 */
export async function loadTuning(): Promise<TuningTable> {
  return parseStored(await transact("readonly", readAll));
}

/**
 * Merges `table` into the one in the browser's storage, and gives the result. Tabs and workers may
 * save at once and lose nothing: where another has stored a newer result for the same problem, that
 * one stays. If the stored table is unreadable, this rejects and leaves it.
 *
 * @example
 * await context.tune(problem);
 * await saveTuning(context.tuning);
 */
export async function saveTuning(table: TuningTable): Promise<TuningTable> {
  const given = await mergeTuning(table);
  // A transaction cannot wait for the merge. So it writes only if nobody else has since the read.
  for (;;) {
    const before = await transact("readonly", readAll);
    const stored = await parseStored(before);
    const merged = await mergeByDate(given, stored);
    const isWritten = await transact("readwrite", async (store) => {
      if ((await readAll(store)).some((value, index) => value !== before[index])) return false;
      const { calibrations, ...table } = merged;
      store.put(JSON.stringify(table), KEYS[0]);
      if (calibrations) store.put(JSON.stringify({ ...table, entries: [], calibrations }), KEYS[1]);
      store.put(stringifyDates(merged), KEYS[2]);
      return true;
    });
    if (!isWritten) continue;
    forgetReplaced(stored, merged);
    return merged;
  }
}

/** Deletes the table in the browser's storage, readable or not. Contexts keep what they have. */
export async function clearTuning(): Promise<void> {
  await transact("readwrite", (store) => settled(store.clear()));
}
