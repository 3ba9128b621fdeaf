// What a report comes to, and the ways to take it away.
import { useState } from "preact/hooks";
import { formatSeconds } from "../ui/format.ts";
import { DownloadButton, Facts, Notice } from "../ui/parts.tsx";
import { type CheckReport, type Status, toText, totalOf, verdictOf } from "./report.ts";

const earlyEnds: Partial<Record<Status, { short: string; sentence: string }>> = {
  cancelled: { short: "cancelled", sentence: "The check was cancelled during" },
  "gpu-lost": { short: "GPU lost", sentence: "The GPU was lost during" },
  interrupted: { short: "interrupted", sentence: "The tab crashed or was reloaded during" },
};

const symbols = { passed: "✓", failed: "✗", incomplete: "!", running: "…" };

export function headlineOf(report: CheckReport): string {
  const hasFailed = verdictOf(report) === "failed";
  const end = earlyEnds[report.status];
  if (end) return hasFailed ? "Failed (partial)" : `Partial: ${end.short}`;
  if (report.status === "running") return hasFailed ? "Failed, still checking" : "Checking";
  return hasFailed ? "Failed" : "Passed";
}

function summaryOf(report: CheckReport): string {
  const [planned, passed, failed, skipped] = (
    ["planned", "passed", "failed", "skipped"] as const
  ).map((count) => totalOf(report, count)) as [number, number, number, number];
  const others = report.failures.length - failed;
  return [
    `${passed} of ${planned} cases are right`,
    failed > 0 && `${failed} failed`,
    skipped > 0 && `${skipped} do${skipped === 1 ? "es" : ""} not apply to this GPU`,
    others > 0 && `${others} of the measurements failed`,
  ]
    .filter(Boolean)
    .join(", ");
}

function Actions({ report }: { report: CheckReport }) {
  // The word is about one report, and goes when another is shown.
  const [copy, setCopy] = useState<{ report: CheckReport; isDone: boolean }>();
  const copyReport = async () => {
    try {
      await navigator.clipboard.writeText(toText(report));
      setCopy({ report, isDone: true });
    } catch {
      setCopy({ report, isDone: false });
    }
  };
  return (
    <>
      <div class="actions">
        <button type="button" class="primary" onClick={copyReport}>
          Copy report
        </button>
        <DownloadButton name="wgemm-check.json" text={() => toText(report)}>
          Download report
        </DownloadButton>
      </div>
      <div aria-live="polite">
        {copy?.report === report && (
          <Notice isError={!copy.isDone}>
            {copy.isDone ? "Copied." : "The browser refused to copy. Download the report instead."}
          </Notice>
        )}
      </div>
    </>
  );
}

export function Verdict({ report }: { report: CheckReport }) {
  const { status, running, loss, adapter, wgemm } = report;
  const verdict = verdictOf(report);
  const tone = status === "running" && verdict !== "failed" ? "running" : verdict;
  const end = earlyEnds[status];
  return (
    <div class={`card check-verdict ${tone}`}>
      <div class="headline">
        <span class="symbol" aria-hidden="true">
          {symbols[tone]}
        </span>
        <h3 aria-live="polite">{headlineOf(report)}</h3>
        <p>{summaryOf(report)}.</p>
      </div>
      {status === "running" && <p class="step muted">{running?.name}</p>}
      {end && (
        <Notice isWarning>
          {end.sentence} <strong>{running?.name}</strong>. The report has all that was done before.
          {loss && <small>{loss}</small>}
        </Notice>
      )}
      <Facts
        items={{
          Adapter: adapter.name,
          wgemm: wgemm.version,
          Started: new Date(report.started).toLocaleTimeString([], { timeStyle: "short" }),
          Duration: formatSeconds(report.seconds),
        }}
      />
      {adapter.isSoftware && (
        <Notice>
          This is a software adapter, which runs on the CPU. The report says nothing of your GPU,
          and its timings are kept small.
        </Notice>
      )}
      {status !== "running" && <Actions report={report} />}
    </div>
  );
}
