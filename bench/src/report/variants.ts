// The cases that vary another one: by a permission, or by their layout.
import { type Figures, type Timed, timedIn } from "../results.ts";
import { browsers, isBrowser, roster } from "../roster.ts";
import type { Case } from "../suite.ts";
import {
  byCase,
  type Column,
  isFromGpu,
  reached,
  rowTitle,
  speed,
  table,
  VENDOR,
} from "./columns.ts";

const placeOf = (engine: string) => {
  const host = roster.find(({ name }) => name === engine)?.host ?? "";
  return isBrowser(host) ? browsers[host] : "Node";
};

function withBaseline(results: Figures, item: Case, engine: string) {
  const baseline = results.cases.find(({ id }) => id === item.baseline);
  const [own, plain] = [
    timedIn(results, item, engine),
    baseline && timedIn(results, baseline, engine),
  ];
  return own && plain && { own, plain };
}

/** Each speed stands beside its error, and both beside what they are without the permission. */
export function permissions(results: Figures): string {
  const cases = results.cases.filter(({ precision }) => precision);
  const error = (timed: Timed) => timed.error.toExponential(0);
  const column = (head: string, engine: string, show: typeof speed): Column => [
    head,
    (item) => {
      const pair = withBaseline(results, item, engine);
      return pair ? `${show(pair.own, item)} (${show(pair.plain, item)})` : "";
    },
  ];
  if (cases.length === 0 || !("wgemm" in results.engines)) return "";
  const inBrowsers = Object.keys(browsers).map((browser) => `${browser}:wgemm`);
  const engines = [...inBrowsers.filter((engine) => isFromGpu(results, engine)), "wgemm"];
  const columns = [
    ...engines.map((engine) => column(placeOf(engine), engine, speed)),
    column("Error", "wgemm", error),
  ];
  if (isFromGpu(results, VENDOR)) {
    const show = (item: Case) => {
      const timed = timedIn(results, item, VENDOR);
      return timed ? `${speed(timed, item)}, ${error(timed)}` : "";
    };
    columns.push(["cuBLAS, cuDNN, and their error", show]);
  }
  const legend =
    "TFLOP/s, counted as for the direct sum. In brackets is the figure without the permission. " +
    "The error is the largest of those sampled in Node, over a typical output.";
  return `${byCase({ ...results, cases }, columns)}\n\n${legend}`;
}

export function baselineTargets(results: Figures): string {
  const rows = results.cases.flatMap((item) =>
    Object.entries(item.baselineTargets ?? {}).flatMap(([engine, target]) => {
      const pair = withBaseline(results, item, engine);
      if (!pair || !isFromGpu(results, engine)) return [];
      const ratio = pair.plain.seconds / pair.own.seconds;
      const figures = [ratio.toFixed(3), target.floor.toFixed(2), target.aim.toFixed(2)];
      return [[rowTitle(item), placeOf(engine), ...figures, reached(ratio, target)]];
    }),
  );
  const head = ["Case", "In", "Over our plain NHWC convolution", "Floor", "Aim", "Reached"];
  return rows.length > 0 ? table(head, rows, [..."llrrrl"]) : "";
}
