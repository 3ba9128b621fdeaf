// One of the tab's reports, at first the latest.
import { useState } from "preact/hooks";
import { SelectField } from "../ui/fields.tsx";
import { Failures, Families, Speed } from "./findings.tsx";
import { type CheckReport, toText } from "./report.ts";
import { headlineOf, Verdict } from "./verdict.tsx";

function Whole({ report }: { report: CheckReport }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="card source whole" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Read the whole report</summary>
      <pre tabindex={0}>
        <code>{isOpen && toText(report)}</code>
      </pre>
    </details>
  );
}

export function Reports({ reports }: { reports: CheckReport[] }) {
  const [index, setIndex] = useState(reports.length - 1);
  const report = reports[index] as CheckReport;
  return (
    <>
      {reports.length > 1 && (
        <div class="controls">
          <SelectField
            label="Report"
            options={reports.map((one, at) => [at, `${at + 1}. ${headlineOf(one)}`])}
            value={index}
            onChange={setIndex}
          />
        </div>
      )}
      <Verdict report={report} />
      <Failures report={report} />
      <Families report={report} />
      <Speed report={report} />
      <Whole report={report} />
    </>
  );
}
