// The results as Markdown.
import { markdownTable } from "markdown-table";
import { type Results, type Timed, timedIn } from "../results.ts";
import { type Entry, roster, withRole } from "../roster.ts";
import { type Case, titleOf } from "../suite.ts";
import { cell, cpuMark, figure, teraflops } from "./cells.ts";

const VENDOR = "pytorch";

/** A head, and the cell of each case. */
type Column = [string, (item: Case) => string];

function table(head: string[], rows: string[][], align: string[] = []): string {
  return markdownTable([head, ...rows], { align, alignDelimiters: false });
}

function byCase(results: Results, columns: Column[]): string {
  const title = (item: Case) => titleOf(item).replace("*", "\\*");
  return table(
    ["Case", ...columns.map(([head]) => head)],
    results.cases.map((item) => [title(item), ...columns.map(([, show]) => show(item))]),
    ["l", ...columns.map(() => "r")],
  );
}

function columnsOf(
  results: Results,
  entries: Entry[],
  show: (timed: Timed, item: Case, engine: string) => string,
) {
  return entries
    .filter(({ name }) => name in results.engines)
    .map(
      ({ name, title }): Column => [
        title,
        (item) => cell(results, item, name, (timed) => show(timed, item, name)),
      ],
    );
}

const speed = (timed: Timed, item: Case) => figure(teraflops(item, timed)) + cpuMark(timed);

/** The engine's speed over the fastest of `others`. */
function lead(results: Results, item: Case, engine: string, others: string[]) {
  const ours = timedIn(results, item, engine);
  const [best] = others
    .flatMap((other) => timedIn(results, item, other) ?? [])
    .toSorted((left, right) => left.seconds - right.seconds);
  return ours && best && { ratio: best.seconds / ours.seconds, mark: cpuMark(best) };
}

function leadColumn(results: Results, head: string, others: string[]): Column {
  const show = (item: Case) => {
    const found = lead(results, item, "wgemm", others);
    return found ? found.ratio.toFixed(2) + found.mark : "";
  };
  return [head, show];
}

function speeds(results: Results): string {
  const peers = withRole("peer");
  return byCase(results, [
    ...columnsOf(results, withRole("wgemm", "vendor", "peer"), speed),
    leadColumn(results, "Over cuBLAS, cuDNN", [VENDOR]),
    leadColumn(
      results,
      "Over the best peer",
      peers.map(({ name }) => name),
    ),
  ]);
}

function targets(results: Results): string {
  if (results.scale !== 1) return "The floors and aims are for the suite at its full size.";
  const rows = results.cases.flatMap((item) =>
    Object.entries(item.targets ?? {}).flatMap(([engine, { floor, aim }]) => {
      const ratio = lead(results, item, engine, [VENDOR])?.ratio;
      if (ratio === undefined) return [];
      const setUp = withRole("set-up").find(({ name }) => name === engine);
      const title = titleOf(item).replace("*", "\\*") + (setUp ? ` (${setUp.title})` : "");
      const reached = ratio >= aim ? "aim" : ratio >= floor ? "floor" : "**neither**";
      return [[title, ratio.toFixed(3), floor.toFixed(2), aim.toFixed(2), reached]];
    }),
  );
  if (rows.length === 0) return "The floors and aims need cuBLAS and cuDNN in the same run.";
  return table(["Case", "Over cuBLAS, cuDNN", "Floor", "Aim", "Reached"], rows, [..."lrrrl"]);
}

function setUps(results: Results): string {
  const show = (timed: Timed, item: Case, engine: string) => {
    const ratio = engine !== "wgemm" && lead(results, item, engine, ["wgemm"])?.ratio;
    return speed(timed, item) + (ratio ? ` (${ratio.toFixed(2)})` : "");
  };
  return byCase(results, columnsOf(results, withRole("wgemm", "set-up"), show));
}

function errors(results: Results): string {
  const show = ({ error }: Timed) => error.toExponential(0);
  return byCase(results, columnsOf(results, withRole("wgemm", "vendor", "peer"), show));
}

function machine(results: Results): string {
  const rows = roster.flatMap(({ name, title }) => {
    const about = results.engines[name];
    if (!about) return [];
    if ("absent" in about) return [[title, "absent", "", ""]];
    return [[title, about.version, about.adapter, about.driver ?? ""]];
  });
  const scaled = results.scale === 1 ? "" : `, with sizes ${results.scale} times smaller`;
  const run = `\`${results.command}\` on ${results.date}${scaled}. Host: ${results.host}.`;
  return `${run}\n\n${table(["Engine", "Version", "Adapter", "Driver"], rows)}`;
}

const LEGEND = "\\* Constant weights. † Limited by the library's cost on the CPU.";

/** Each by the name that its markers in a page have. */
export function sectionsOf(results: Results): Record<string, string> {
  return {
    machine: machine(results),
    speed: `TFLOP/s. Products are M×N×K. ${LEGEND}\n\n${speeds(results)}`,
    targets: targets(results),
    "set-ups": `TFLOP/s, and in brackets the ratio to the first column.\n\n${setUps(results)}`,
    errors: `The largest sampled error against float64, over a typical output.\n\n${errors(results)}`,
  };
}

export function failuresOf(results: Results): { engine: string; text: string }[] {
  return results.cases.flatMap((item) =>
    Object.entries(results.outcomes[item.id] ?? {}).flatMap(([engine, outcome]) =>
      "failed" in outcome ? [{ engine, text: `${engine}, ${item.id}: ${outcome.failed}` }] : [],
    ),
  );
}
