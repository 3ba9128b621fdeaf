// What a check finds. docs/web.md describes each field.
import type { AnyProblem, Calibration } from "wgemm";

/** A case, the calibration or a timing, with what it takes to run it again. */
export interface Step {
  name: string;
  /** The whole name once it is known. Until then it is what the case forces. */
  kernel?: string;
  device?: string;
  /** For js/build/conformance. */
  command?: string;
  case?: object;
  problem?: AnyProblem;
}

export interface Tally {
  op: string;
  family: string;
  planned: number;
  passed: number;
  failed: number;
  skipped: number;
}

export interface Timing {
  name: string;
  kernel: string;
  seconds: number;
  gigaflopsPerSecond: number;
  gigabytesPerSecond: number;
  timestamps: boolean;
}

/** A check is "interrupted" if its tab was reloaded or crashed. */
export type Status = "running" | "finished" | "cancelled" | "gpu-lost" | "interrupted";

export interface Environment {
  wgemm: { version: string; commit: string };
  browser: { userAgent: string; [hint: string]: unknown };
  adapter: {
    name: string;
    isSoftware: boolean;
    info: Record<string, unknown>;
    features: string[];
    wgslFeatures: string[];
    limits: Record<string, unknown>;
  };
}

export interface CheckReport extends Environment {
  status: Status;
  /** What WebGPU said of a lost GPU. */
  loss?: string;
  /** The step that was under way, unless the check has finished. */
  running?: Step;
  started: string;
  seconds: number;
  failures: (Step & { error: string })[];
  skipped: { name: string; reason: string }[];
  families: Tally[];
  calibration?: Calibration;
  timings: Timing[];
}

export function verdictOf({ status, failures }: CheckReport): "passed" | "failed" | "incomplete" {
  if (failures.length > 0) return "failed";
  return status === "finished" ? "passed" : "incomplete";
}

export function totalOf({ families }: CheckReport, count: Exclude<keyof Tally, "op" | "family">) {
  return families.reduce((sum, tally) => sum + tally[count], 0);
}

export function toText(report: CheckReport): string {
  const head = { verdict: verdictOf(report), partial: report.status !== "finished" };
  return `${JSON.stringify({ ...head, ...report }, null, 2)}\n`;
}
