// Shapes near the suite's, to find those that are much slower.
import { markdownTable } from "markdown-table";
import { figure } from "./report/cells.ts";
import { type Figures, timedIn } from "./results.ts";
import { type Case, flopsOf, titleOf } from "./suite.ts";

/** A neighbour is a cliff if it takes this many times longer than its size accounts for. */
const CLIFF = 1.25;

function axesOf(item: Case): string[] {
  if (item.op === "attention") return ["headSize"];
  if (item.op === "matmul") return ["m", "n", "k"];
  return item.depthwise ? ["size", "inputs"] : ["size", "inputs", "outputs"];
}

/** The case, and then each of its neighbours: one size at a time, moved by each of the steps. */
export function withNeighbours(item: Case, steps: readonly number[]): Case[] {
  const { targets: _, browserTarget: __, ...plain } = item;
  const neighbours = axesOf(item).flatMap((axis) =>
    steps.flatMap((offset) => {
      const size = (Reflect.get(item, axis) as number) + offset;
      if (size < 1) return [];
      const step = `${axis}${offset > 0 ? "+" : ""}${offset}`;
      const sizes =
        item.op === "conv2d" && item.depthwise && axis === "inputs"
          ? { inputs: size, outputs: size }
          : { [axis]: size };
      return [{ ...plain, ...sizes, id: `${item.id}:${step}`, stepped: { from: item.id, step } }];
    }),
  );
  return [item, ...neighbours];
}

/** Less work need not take less time, and more work may take as much more. */
function slowdownOf(results: Figures, engine: string, base: Case, neighbour: Case) {
  const [before, after] = [base, neighbour].map((item) => timedIn(results, item, engine));
  if (!before || !after) return undefined;
  return after.seconds / before.seconds / Math.max(1, flopsOf(neighbour) / flopsOf(base));
}

export function describeCliffs(results: Figures): string {
  const rows: string[][] = [];
  for (const [engine, about] of Object.entries(results.engines)) {
    if ("absent" in about) continue;
    for (const base of results.cases.filter(({ stepped }) => !stepped)) {
      const neighbours = results.cases
        .filter(({ stepped }) => stepped?.from === base.id)
        .map((item) => ({
          step: item.stepped?.step,
          slowdown: slowdownOf(results, engine, base, item),
        }));
      const timed = neighbours.flatMap(({ slowdown }) => slowdown ?? []);
      const cliffs = neighbours
        .filter(({ slowdown }) => slowdown === undefined || slowdown > CLIFF)
        .map(({ step, slowdown }) => `${step}: ${slowdown ? figure(slowdown) : "not timed"}`);
      const worst = timed.length > 0 ? figure(Math.max(...timed)) : "";
      rows.push([titleOf(base), engine, worst, cliffs.join(", ") || "none"]);
    }
  }
  return markdownTable([["Case", "Engine", "Worst slowdown", `Cliffs, over ${CLIFF}`], ...rows]);
}
