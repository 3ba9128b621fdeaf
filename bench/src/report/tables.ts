// The results as Markdown.
import { type Figures, isOfAttention, type Results, type Timed } from "../results.ts";
import { isBrowser, roster, withRole } from "../roster.ts";
import type { Case } from "../suite.ts";
import { browserSectionsOf } from "./browser.ts";
import { adapterOf, describeRun } from "./cells.ts";
import {
  byCase,
  columnsOf,
  LEGEND,
  lead,
  leadColumn,
  namesOf,
  reached,
  rowTitle,
  speed,
  table,
  VENDOR,
} from "./columns.ts";
import type { Report } from "./combine.ts";
import { headline } from "./headline.ts";
import { baselineTargets, permissions } from "./variants.ts";

function speeds(results: Figures): string {
  return byCase(results, [
    ...columnsOf(results, withRole("wgemm", "vendor", "peer"), speed),
    leadColumn(results, "Over cuBLAS, cuDNN", "wgemm", [VENDOR]),
    leadColumn(results, "Over the best peer", "wgemm", namesOf(withRole("peer"))),
  ]);
}

function targets(results: Figures): string {
  if (results.scale !== 1) return "The floors and aims are for the suite at its full size.";
  const rows = results.cases.flatMap((item) =>
    Object.entries(item.targets ?? {}).flatMap(([engine, { floor, aim }]) => {
      const ratio = lead(results, item, engine, [VENDOR])?.ratio;
      if (ratio === undefined) return [];
      const setUp = withRole("set-up").find(({ name }) => name === engine);
      const title = rowTitle(item) + (setUp ? ` (${setUp.title})` : "");
      return [
        [title, ratio.toFixed(3), floor.toFixed(2), aim.toFixed(2), reached(ratio, { floor, aim })],
      ];
    }),
  );
  if (rows.length === 0) return "The floors and aims need the figures of cuBLAS and cuDNN.";
  return table(["Case", "Over cuBLAS, cuDNN", "Floor", "Aim", "Reached"], rows, [..."lrrrl"]);
}

function setUps(results: Figures): string {
  const show = (timed: Timed, item: Case, engine: string) => {
    const ratio = engine !== "wgemm" && lead(results, item, engine, ["wgemm"])?.ratio;
    return speed(timed, item) + (ratio ? ` (${ratio.toFixed(2)})` : "");
  };
  return byCase(results, columnsOf(results, withRole("wgemm", "set-up"), show));
}

function errors(results: Figures): string {
  const show = ({ error }: Timed) => error.toExponential(0);
  return byCase(results, columnsOf(results, withRole("wgemm", "vendor", "peer"), show));
}

/** Nothing if all of its engines were in a browser. */
function machine(run: Results): string[] {
  const rows = roster.flatMap(({ name, title, host }) => {
    const about = run.engines[name];
    if (!about || isBrowser(host)) return [];
    const shown = name === VENDOR && isOfAttention(run) ? "PyTorch" : title;
    if ("absent" in about) return [[shown, "absent", "", ""]];
    return [[shown, about.version, adapterOf(about), about.driver ?? ""]];
  });
  if (rows.length === 0) return [];
  return [describeRun(run), table(["Engine", "Version", "Adapter", "Driver"], rows)];
}

const describeMachines = (report: Report) => report.runs.flatMap(machine).join("\n\n");

/** In Node, and then in the browsers. */
export function describeAllMachines(report: Report): string {
  const parts = [describeMachines(report), browserSectionsOf(report)["browser-machine"]];
  return parts.filter(Boolean).join("\n\n");
}

/** Each by the name that its markers in a page have. Those without figures are empty. */
export function sectionsOf(report: Report): Record<string, string> {
  const machines = describeMachines(report);
  const ifRun = (text: string) => machines && text;
  return {
    machine: machines,
    speed: ifRun(`TFLOP/s. Products are M×N×K. ${LEGEND}\n\n${speeds(report)}`),
    targets: ifRun(targets(report)),
    "set-ups": ifRun(
      `TFLOP/s, and in brackets the ratio to the first column.\n\n${setUps(report)}`,
    ),
    errors: ifRun(
      `The largest sampled error against float64, over a typical output.\n\n${errors(report)}`,
    ),
    ...browserSectionsOf(report),
    permissions: permissions(report),
    "baseline-targets": baselineTargets(report),
    headline: headline(report),
  };
}

export function failuresOf(results: Figures): { engine: string; text: string }[] {
  return results.cases.flatMap((item) =>
    Object.entries(results.outcomes[item.id] ?? {}).flatMap(([engine, outcome]) =>
      "failed" in outcome ? [{ engine, text: `${engine}, ${item.id}: ${outcome.failed}` }] : [],
    ),
  );
}
