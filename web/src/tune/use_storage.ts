// The tuning table's ways in and out of the browser's storage, and what of it is not saved.
import { useEffect, useRef, useState } from "preact/hooks";
import {
  type Context,
  clearTuning,
  loadTuning,
  parseTuning,
  saveTuning,
  type TuningTable,
} from "wgemm";
import { explain, explainStorage } from "../ui/errors.ts";

const nothing: TuningTable = { version: 1, entries: [] };

/** Tells the page's other tabs that the stored table has changed. */
const channel = new BroadcastChannel("wgemm-tuning");

export function countOf({ entries, calibrations = [] }: TuningTable): number {
  return entries.length + calibrations.length;
}

/** The results of `table` that `other` lacks. */
function without(table: TuningTable, other: TuningTable): TuningTable {
  const { entries, calibrations = [] } = other;
  const known = new Set([...entries, ...calibrations].map((result) => JSON.stringify(result)));
  const isNew = (result: object) => !known.has(JSON.stringify(result));
  return {
    version: 1,
    entries: table.entries.filter(isNew),
    calibrations: table.calibrations?.filter(isNew) ?? [],
  };
}

interface Said {
  text: string;
  isError?: boolean;
  /** It is true only while the whole table is saved. */
  claimsSaved?: boolean;
}

export function useStorage(context: Context) {
  const [said, say] = useState<Said>();
  const [stored, setStored] = useState(nothing);
  const [waiting, setWaiting] = useState(0);
  // In turn, so that the last word is that of the last action.
  const queue = useRef(Promise.resolve());

  function enqueue(action: () => Promise<Said | undefined>, describe = explainStorage) {
    setWaiting((count) => count + 1);
    queue.current = queue.current.then(async () => {
      const outcome = await action().catch((error) => ({ text: describe(error), isError: true }));
      if (outcome) say(outcome);
      setWaiting((count) => count - 1);
    });
  }

  /** Takes up the stored table, but not over a result that came while the storage was busy. */
  async function exchange(access: (table: TuningTable) => Promise<TuningTable>) {
    const before = context.tuning;
    const table = await access(before);
    const meanwhile = without(context.tuning, before);
    context.addTuning(table);
    context.addTuning(meanwhile);
    setStored(table);
    return { table, outdated: countOf(without(before, table)) };
  }

  async function restore() {
    const { table } = await exchange(loadTuning);
    if (countOf(table) === 0) return undefined;
    return { text: "Restored from this browser's storage.", claimsSaved: true };
  }

  async function save() {
    const { outdated } = await exchange(saveTuning);
    channel.postMessage("saved");
    const newer = outdated > 0 ? " Another tab had saved a newer result, which stays." : "";
    return { text: `Saved in this browser, for your next visit.${newer}`, claimsSaved: true };
  }

  async function clear() {
    await clearTuning();
    setStored(nothing);
    channel.postMessage("cleared");
    return { text: "The saved table is deleted." };
  }

  async function add(file: File) {
    context.addTuning(await parseTuning(await file.text(), file.name));
    return { text: `Added ${file.name}.` };
  }

  useEffect(() => {
    enqueue(restore);
    channel.onmessage = () => enqueue(async () => void setStored(await loadTuning()));
  }, [context]);

  const unsaved = countOf(without(context.tuning, stored));
  return {
    said: said?.claimsSaved && unsaved > 0 ? undefined : said,
    unsaved,
    isBusy: waiting > 0,
    save: () => enqueue(save),
    clear: () => enqueue(clear),
    add: (file: File) => enqueue(() => add(file), explain),
  };
}
