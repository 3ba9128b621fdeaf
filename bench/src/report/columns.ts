// The parts of the Markdown tables.
import { markdownTable } from "markdown-table";
import { type Figures, type Timed, timedIn } from "../results.ts";
import type { Entry } from "../roster.ts";
import { type Case, type Target, titleOf } from "../suite.ts";
import { cell, cpuMark, figure, teraflops } from "./cells.ts";

export const VENDOR = "pytorch";

export const LEGEND = "\\* Constant weights. † Limited by the library's cost on the CPU.";

/** A head, and the cell of each case. */
export type Column = [string, (item: Case) => string];

export function table(head: string[], rows: string[][], align: string[] = []): string {
  return markdownTable([head, ...rows], { align, alignDelimiters: false });
}

export const rowTitle = (item: Case) => titleOf(item).replace("*", "\\*");

export const namesOf = (entries: Entry[]) => entries.map(({ name }) => name);

export function byCase(results: Figures, columns: Column[]): string {
  return table(
    ["Case", ...columns.map(([head]) => head)],
    results.cases.map((item) => [rowTitle(item), ...columns.map(([, show]) => show(item))]),
    ["l", ...columns.map(() => "r")],
  );
}

export function columnsOf(
  results: Figures,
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

export const speed = (timed: Timed, item: Case) => figure(teraflops(item, timed)) + cpuMark(timed);

export function fastest(results: Figures, item: Case, engines: string[]): Timed | undefined {
  return engines
    .flatMap((engine) => timedIn(results, item, engine) ?? [])
    .toSorted((left, right) => left.seconds - right.seconds)[0];
}

/** Whether the engine ran on a GPU, at the suite's full size. */
export function isFromGpu({ engines, scale }: Figures, engine: string): boolean {
  const about = engines[engine];
  return scale === 1 && about !== undefined && !("absent" in about) && !about.isSoftware;
}

/** The engine's speed over the fastest of `others`. */
export function lead(results: Figures, item: Case, engine: string, others: string[]) {
  const ours = timedIn(results, item, engine);
  const best = fastest(results, item, others);
  return ours && best && { ratio: best.seconds / ours.seconds, mark: cpuMark(best) };
}

export function leadColumn(
  results: Figures,
  head: string,
  engine: string,
  others: string[],
): Column {
  const show = (item: Case) => {
    const found = lead(results, item, engine, others);
    return found ? found.ratio.toFixed(2) + found.mark : "";
  };
  return [head, show];
}

export const reached = (value: number, { floor, aim }: Target) =>
  value >= aim ? "aim" : value >= floor ? "floor" : "**neither**";
