// Single results as text.
import {
  type About,
  type Figures,
  isCpuBound,
  type Outcome,
  type Results,
  type Timed,
} from "../results.ts";
import { type Case, flopsOf } from "../suite.ts";

/** To three significant digits. */
export const figure = (value: number) => (value >= 999.5 ? value.toFixed(0) : value.toPrecision(3));

export const teraflops = (item: Case, { seconds }: Timed) => flopsOf(item) / seconds / 1e12;

export const cpuMark = (timed: Timed) => (isCpuBound(timed) ? "†" : "");

export const adapterOf = ({ adapter, isSoftware }: About) =>
  isSoftware ? `${adapter}, **on the CPU**` : adapter;

export function describeRun({ command, date, scale, gpu, host }: Results): string {
  const scaled = scale === 1 ? "" : `, with sizes ${scale} times smaller`;
  return `\`${command}\` on ${date}${scaled}. Host: ${host}${gpu ? `, ${gpu}` : ""}.`;
}

export function describeEngine(about: About | { absent: string }): string {
  if ("absent" in about) return `absent: ${about.absent}`;
  const parts = [about.version, adapterOf(about), about.driver, about.features?.join(" ")];
  return parts.filter(Boolean).join("; ");
}

export function describeOutcome(item: Case, outcome: Outcome): string {
  if ("failed" in outcome) return `FAILED: ${outcome.failed}`;
  if ("unsupported" in outcome) return outcome.unsupported;
  const speed = `${figure(teraflops(item, outcome))}${cpuMark(outcome)} TFLOP/s`;
  const time = `${figure(outcome.seconds * 1e6)} µs`;
  return `${speed}, ${time}, error ${outcome.error.toExponential(1)}, ${outcome.variant}`;
}

/** `show` for a result that was timed, and otherwise why there is none. */
export function cell(results: Figures, item: Case, engine: string, show: (timed: Timed) => string) {
  if ("absent" in (results.engines[engine] ?? {})) return "absent";
  const outcome = results.outcomes[item.id]?.[engine];
  if (!outcome) return "";
  if ("failed" in outcome) return "failed";
  return "unsupported" in outcome ? outcome.unsupported : show(outcome);
}
