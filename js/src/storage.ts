// One tuning table for each origin, kept in IndexedDB, which pages and workers share.
import { refuse, WgemmError } from "./error.js";
import { snapshot } from "./json.js";
import { mergeTuning, parseTuning, type TuningTable } from "./tuning.js";

const DATABASE = "wgemm";
const STORE = "tuning";
/** Each holds a table as JSON. wgemm 0.1 reads only the first, and would refuse calibrations there. */
const KEYS = ["table", "calibrations"] as const;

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

function readBoth(store: IDBObjectStore): Promise<unknown[]> {
  return Promise.all(KEYS.map((key) => settled(store.get(key))));
}

async function parseStored(values: unknown[]): Promise<TuningTable> {
  const name = "the browser's stored tuning, which only clearTuning() deletes";
  const tables: TuningTable[] = [];
  for (const stored of values) {
    if (stored === undefined) continue;
    if (typeof stored !== "string") refuse(`${name},`, stored, "a string of JSON");
    tables.push(await parseTuning(stored, name));
  }
  return mergeTuning(...tables);
}

/**
 * The table that {@link saveTuning} has kept for this origin, or an empty one.
 *
 * @example
 * context.addTuning(await loadTuning());
 */
export async function loadTuning(): Promise<TuningTable> {
  return parseStored(await transact("readonly", readBoth));
}

/**
 * Merges `table` into the one in the browser's storage, and gives the result. Tabs and workers may
 * save at once and lose nothing. If the stored table is unreadable, this rejects and leaves it.
 *
 * @example
 * await context.tune(problem);
 * await saveTuning(context.tuning);
 */
export async function saveTuning(table: TuningTable): Promise<TuningTable> {
  const copy = snapshot("table", table);
  // A transaction cannot wait for the merge. So it writes only if nobody else has since the read.
  for (;;) {
    const before = await transact("readonly", readBoth);
    const merged = await mergeTuning(await parseStored(before), copy);
    const isWritten = await transact("readwrite", async (store) => {
      if ((await readBoth(store)).some((value, index) => value !== before[index])) return false;
      const { calibrations, ...table } = merged;
      store.put(JSON.stringify(table), KEYS[0]);
      if (calibrations) store.put(JSON.stringify({ ...table, entries: [], calibrations }), KEYS[1]);
      return true;
    });
    if (isWritten) return merged;
  }
}

/** Deletes the table in the browser's storage, readable or not. Contexts keep what they have. */
export async function clearTuning(): Promise<void> {
  await transact("readwrite", (store) => settled(store.clear()));
}
