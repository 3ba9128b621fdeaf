// The tuning table: what it holds, and its ways in and out of the page.
import type { Context } from "wgemm";
import { formatSeconds } from "../ui/format.ts";
import { CardHead, DownloadButton, KernelName, Notice } from "../ui/parts.tsx";
import { Calibrations } from "./calibration.tsx";
import { countOf, useStorage } from "./use_storage.ts";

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
  const { said, unsaved, isBusy, save, clear, add } = useStorage(context);
  const addChosen = (input: HTMLInputElement) => {
    const [file] = input.files ?? [];
    // Choosing the same file again must count as a change.
    input.value = "";
    if (file) add(file);
  };
  const table = context.tuning;
  const hasContent = countOf(table) > 0;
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
            <button type="button" onClick={save}>
              Save in browser
            </button>
          </>
        )}
        {(hasContent || said?.isError) && (
          <button type="button" onClick={clear}>
            Delete saved
          </button>
        )}
        <label class="file">
          Add a file
          <input
            type="file"
            accept=".json"
            onChange={({ currentTarget }) => addChosen(currentTarget)}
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
      <div aria-live="polite" aria-busy={isBusy}>
        {said && <Notice isError={said.isError}>{said.text}</Notice>}
        {unsaved > 0 && (
          <Notice isWarning>
            {unsaved === 1 ? "1 result is" : `${unsaved} results are`} not saved, and would be lost
            with this tab.
          </Notice>
        )}
      </div>
    </div>
  );
}
