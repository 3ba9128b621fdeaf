// For a page in Chromium: the package follows the table that 0.1 left in the browser's storage.
import { clearTuning, loadTuning, saveTuning } from "wgemm";
import { check } from "../common/expect.mjs";
import { checkPlanned, checkPlannedInFull, checkRun } from "./use.mjs";

function settled(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function restore({ name, version, stores }) {
  await settled(indexedDB.deleteDatabase(name));
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const { name, keyPath, autoIncrement, records } of stores) {
      const store = opening.result.createObjectStore(name, { keyPath, autoIncrement });
      for (const { key, value } of records) store.put(value, key);
    }
  };
  (await settled(opening)).close();
}

/** Rejects at the first thing that is wrong. */
export async function checkStoredTuning() {
  const response = await fetch(new URL("../fixtures/indexed_db.json", import.meta.url));
  const { database, caps } = await response.json();
  await restore(database);

  const table = await loadTuning();
  await checkPlanned(table, caps);
  await checkRun(table);
  await checkPlannedInFull(table);

  const another = { version: 1, entries: [{ ...table.entries[0], adapter: "another" }] };
  const merged = await saveTuning(another);
  check(merged.entries.length === table.entries.length + 1, "saving lost some entries");
  await checkPlanned(await loadTuning(), caps);

  await clearTuning();
  check((await loadTuning()).entries.length === 0, "clearing left some entries");
}
