// Every report of this tab. They are kept in its session storage, as a GPU that hangs may take the
// tab with it, and the report of that is the one that matters most.
import { recall, remember } from "../ui/web_storage.ts";
import type { CheckReport } from "./report.ts";

/** The number changes with a report's form, as a tab may outlive a release of the page. */
const KEY = "check-reports-1";

export function recallReports(): CheckReport[] {
  try {
    const reports: CheckReport[] = JSON.parse(recall("sessionStorage", KEY) ?? "[]");
    return reports.map((report) =>
      report.status === "running" ? { ...report, status: "interrupted" } : report,
    );
  } catch {
    return [];
  }
}

export function rememberReports(reports: CheckReport[]): void {
  remember("sessionStorage", KEY, JSON.stringify(reports));
}
