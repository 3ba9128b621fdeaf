import { useState } from "preact/hooks";
import { Intro } from "../ui/parts.tsx";
import { JobForm, type Report, useJob } from "../ui/use_job.tsx";
import { recallReports, rememberReports } from "./history.ts";
import type { CheckReport } from "./report.ts";
import { Reports } from "./reports.tsx";

export function Check() {
  const job = useJob();
  const [reports, setReports] = useState(recallReports);

  async function check(signal: AbortSignal, progress: Report) {
    const { runCheck } = await import("./run.ts").catch(() => {
      throw new Error("The check could not be loaded. Reload the page, and try again.");
    });
    const show = (report: CheckReport) => {
      setReports([...reports, report]);
      rememberReports([...reports, report]);
    };
    // A phone would lock its screen meanwhile, and put the page to sleep.
    const awake = navigator.wakeLock?.request("screen").catch(() => undefined);
    try {
      const status = await runCheck({ signal, progress, show });
      if (status === "gpu-lost") throw new Error("The GPU was lost. You can run the check again.");
    } finally {
      awake?.then((lock) => lock?.release());
    }
  }

  return (
    <>
      <Intro title="Does wgemm work on your GPU?">
        The check runs wgemm's own test cases on every family of kernels that your GPU offers,
        calibrates it, and times a few problems. That takes about a minute. Its report stays in this
        tab unless you pass it on.
      </Intro>
      <JobForm job={job} label="Run the check" work={check} />
      {reports.length > 0 ? (
        <Reports key={reports.length} reports={reports} />
      ) : (
        <p class="empty">The verdict and the report appear here.</p>
      )}
    </>
  );
}

/** For a page that finds no GPU, as a browser may withhold it after a crash. */
export function KeptReports() {
  const [reports] = useState(recallReports);
  if (reports.length === 0) return null;
  return (
    <section class="view kept" aria-label="Check">
      <Intro title="Your earlier check">This tab has kept its report.</Intro>
      <Reports reports={reports} />
    </section>
  );
}
