// The results of attention, as Markdown.
import { type Figures, timedIn } from "../results.ts";
import { type Browser, browsers, type Entry, inBrowser, withRole } from "../roster.ts";
import type { Case } from "../suite.ts";
import { figure } from "./cells.ts";
import {
  byCase,
  type Column,
  columnsOf,
  isFromGpu,
  lead,
  leadColumn,
  reached,
  rowTitle,
  speed,
  table,
  VENDOR,
} from "./columns.ts";
import type { Report } from "./combine.ts";
import { describeAllMachines } from "./tables.ts";

const LEGEND =
  "Cases are heads × tokens × head size, and a causal one counts only the scores that are seen. " +
  "PyTorch is FlashAttention-2 in f16, and its memory-efficient kernel in f32. " +
  "† Limited by the library's cost on the CPU.";

const browserNames = Object.keys(browsers) as Browser[];
const roles = ["wgemm", "vendor", "peer", "baseline"] as const;

/** Those that were run, with ours first. */
function enginesIn(results: Figures, browser?: Browser): Entry[] {
  return (browser ? inBrowser(browser, ...roles) : withRole(...roles))
    .filter(({ name }) => name in results.engines)
    .map((entry) => (entry.name === VENDOR ? { ...entry, title: "PyTorch" } : entry));
}

function speeds(results: Figures, browser?: Browser): string {
  const engines = enginesIn(results, browser);
  if (engines.every(({ name }) => "absent" in (results.engines[name] ?? {}))) return "";
  const ours = browser ? `${browser}:wgemm` : "wgemm";
  const time = (item: Case) => {
    const timed = timedIn(results, item, ours);
    return timed ? figure(1e6 * timed.seconds) : "";
  };
  const columns: Column[] = [
    ["wgemm, µs", time],
    ...columnsOf(results, engines, speed),
    ...engines
      .filter(({ name }) => name !== ours)
      .map(({ name, title }) => leadColumn(results, `Over ${title}`, ours, [name])),
  ];
  if (browser && "wgemm" in results.engines) {
    columns.push(leadColumn(results, "Over Node", ours, ["wgemm"]));
  }
  const caption = browser ? `TFLOP/s in ${browsers[browser]}.` : `TFLOP/s in Node. ${LEGEND}`;
  return `${caption}\n\n${byCase(results, columns)}`;
}

/** The floor of every case: wherever it runs, it is as fast as ONNX Runtime and as no fusing. */
function rivalRows(results: Figures, browser?: Browser): string[][] {
  const engines = enginesIn(results, browser);
  const ours = engines.find(({ role }) => role === "wgemm")?.name;
  if (!ours || !isFromGpu(results, ours)) return [];
  const rivals = engines.filter(({ role }) => role === "peer" || role === "baseline");
  return rivals.flatMap(({ name, title }) => {
    const leads = results.cases
      .flatMap((item) => {
        const ratio = lead(results, item, ours, [name])?.ratio;
        return ratio === undefined ? [] : [{ item, ratio }];
      })
      .toSorted((left, right) => left.ratio - right.ratio);
    const [worst] = leads;
    if (!worst) return [];
    const place = browser ? browsers[browser] : "Node";
    const verdict = worst.ratio >= 1 ? "floor" : "**neither**";
    const which = `The worst of ${leads.length} in ${place}: ${rowTitle(worst.item)}`;
    return [[which, title, worst.ratio.toFixed(3), "1.00", "", verdict]];
  });
}

function targets(results: Figures): string {
  if (results.scale !== 1) return "The floors and aims are for the cases at their full size.";
  const rows = results.cases.flatMap((item) => {
    const target = item.targets?.wgemm;
    const ratio = lead(results, item, "wgemm", [VENDOR])?.ratio;
    if (!target || ratio === undefined) return [];
    const against = item.dtype === "f16" ? "FlashAttention-2" : "The memory-efficient kernel";
    const figures = [ratio.toFixed(3), target.floor.toFixed(2), target.aim.toFixed(2)];
    return [[rowTitle(item), against, ...figures, reached(ratio, target)]];
  });
  rows.push(...[undefined, ...browserNames].flatMap((browser) => rivalRows(results, browser)));
  if (rows.length === 0) return "The floors and aims need the figures of the other engines.";
  return table(["Case", "Against", "Ratio", "Floor", "Aim", "Reached"], rows, [..."llrrrl"]);
}

/** Each by the name that its markers in a page have. Those without figures are empty. */
export function attentionSectionsOf(report: Report): Record<string, string> {
  return {
    "attention-machine": describeAllMachines(report),
    attention: speeds(report),
    ...Object.fromEntries(browserNames.map((name) => [`attention-${name}`, speeds(report, name)])),
    "attention-targets": report.runs.length > 0 ? targets(report) : "",
  };
}
