// The tuning table: what it holds, and its ways in and out of the page.
import { useEffect, useRef, useState } from "preact/hooks";
import {
  type Context,
  clearTuning,
  loadTuning,
  parseTuning,
  saveTuning,
  type TuningTable,
} from "wgemm";
import { formatSeconds, messageOf } from "../ui/format.ts";
import { CardHead, DownloadButton, KernelName, Notice } from "../ui/parts.tsx";
import { Calibrations } from "./calibration.tsx";

function isEmpty({ entries, calibrations }: TuningTable): boolean {
  return entries.length === 0 && !calibrations;
}

function Entries({ context }: { context: Context }) {
  return (
    <table class="results entries">
      <thead>
        <tr>
          <th>Batch × M × N × K, rounded up</th>
          <th class="wide">Kernel</th>
          <th>Time</th>
          <th>Default</th>
        </tr>
      </thead>
      <tbody>
        {context.tuning.entries.map((entry) => (
          <tr key={JSON.stringify(entry)}>
            <th scope="row">
              {entry.sizes.join(" × ")}
              <small>{entry.kind}</small>
              <small>{entry.adapter}</small>
            </th>
            <td class="wide">
              <KernelName kernel={entry.kernel} />
            </td>
            <td data-label="Time">{formatSeconds(entry.seconds)}</td>
            <td data-label="Default">
              {entry.defaultSeconds ? formatSeconds(entry.defaultSeconds) : "–"}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function TuningCard({ context }: { context: Context }) {
  const [said, say] = useState({ text: "", isError: false });
  // In turn, so that the last word is that of the last action.
  const queue = useRef(Promise.resolve());
  const attempt = (action: () => Promise<string>) => {
    queue.current = queue.current.then(action).then(
      (text) => say({ text, isError: false }),
      (error) => say({ text: messageOf(error), isError: true }),
    );
  };

  const restore = async () => {
    const table = await loadTuning();
    context.addTuning(table);
    return isEmpty(table) ? "" : "Restored from this browser's storage.";
  };
  const save = async () => {
    context.addTuning(await saveTuning(context.tuning));
    return "Saved in this browser, for your next visit.";
  };
  const clear = async () => {
    await clearTuning();
    return "The saved table is deleted. What you see stays until you reload.";
  };
  const add = async (input: HTMLInputElement) => {
    const [file] = input.files ?? [];
    if (!file) return "";
    input.value = "";
    context.addTuning(await parseTuning(await file.text(), file.name));
    return `Added ${file.name}.`;
  };
  useEffect(() => attempt(restore), [context]);

  const table = context.tuning;
  const hasContent = !isEmpty(table);
  return (
    <div class="card tuning">
      <CardHead title="Tuning table">
        {hasContent && (
          <>
            <DownloadButton
              name="wgemm-tuning.json"
              text={() => JSON.stringify(context.tuning, null, 2)}
            >
              Download table
            </DownloadButton>
            <button type="button" onClick={() => attempt(save)}>
              Save in browser
            </button>
          </>
        )}
        {(hasContent || said.isError) && (
          <button type="button" onClick={() => attempt(clear)}>
            Delete saved
          </button>
        )}
        <label class="file">
          Add a file
          <input
            type="file"
            accept=".json"
            onChange={({ currentTarget }) => attempt(() => add(currentTarget))}
          />
        </label>
      </CardHead>
      <Calibrations table={table} />
      {table.entries.length > 0 && <Entries context={context} />}
      <p class="muted">
        {hasContent ? "Give the file to " : "Each winner is added here, for "}
        <code>context.addTuning</code>, <code>TuningTable::parse</code> or{" "}
        <code>wgemm --tuning</code>.
      </p>
      <div aria-live="polite">
        {said.text && <Notice isError={said.isError}>{said.text}</Notice>}
      </div>
    </div>
  );
}
