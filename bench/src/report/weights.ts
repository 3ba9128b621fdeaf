// The results of weights.json, as Markdown.
import { type About, type Figures, type Timed, timedIn } from "../results.ts";
import { isWeightsCase, type WeightsCase, weightBytesOf } from "../suite.ts";
import { bitsPerWeight } from "../weights/formats.ts";
import { cell, figure, teraflops } from "./cells.ts";
import { isFromGpu, reached, rowTitle, table, VENDOR } from "./columns.ts";
import type { Report } from "./combine.ts";
import { describeAllMachines } from "./tables.ts";

const CHROMIUM = "chromium:wgemm";
const LEGEND = "Products are M×N×K, and a is f16, or i8 against i8. \\* Constant weights.";

type Column = [head: string, show: (item: WeightsCase) => string];

/** An engine that started. */
interface Place {
  engine: string;
  title: string;
  about: About;
}

function placesIn({ engines }: Figures, titles: Record<string, string>): Place[] {
  return Object.entries(titles).flatMap(([engine, title]) => {
    const about = engines[engine];
    return about && !("absent" in about) ? [{ engine, title, about }] : [];
  });
}

const ourPlaces = (results: Figures) =>
  placesIn(results, { wgemm: "Node", [CHROMIUM]: "Chromium" });

const casesOf = (results: Figures, name: WeightsCase["table"]) =>
  results.cases.filter(isWeightsCase).filter((item) => item.table === name);

const baselineOf = ({ cases }: Figures, item: WeightsCase) =>
  cases.find(({ id }) => id === item.baseline);

/** The case's speed on the engine, over that of its baseline. */
function overBaseline(results: Figures, item: WeightsCase, engine: string): number | undefined {
  const other = baselineOf(results, item);
  const ours = timedIn(results, item, engine);
  const theirs = other ? timedIn(results, other, engine) : timedIn(results, item, VENDOR);
  return ours && theirs && theirs.seconds / ours.seconds;
}

const microseconds = ({ seconds }: Timed) => figure(1e6 * seconds);

function timedColumn(
  results: Figures,
  engine: string,
  head: string,
  show: (timed: Timed, item: WeightsCase) => string,
): Column {
  return [head, (item) => cell(results, item, engine, (timed) => show(timed, item))];
}

function tabulate(cases: WeightsCase[], columns: Column[]): string {
  return table(
    columns.map(([head]) => head),
    cases.map((item) => columns.map(([, show]) => show(item))),
    columns.map((_, index) => (index === 0 ? "l" : "r")),
  );
}

function products(results: Figures): string {
  const cases = casesOf(results, "products");
  const places = placesIn(results, { wgemm: "Node", [VENDOR]: "cuBLAS", [CHROMIUM]: "Chromium" });
  if (cases.length === 0 || places.length === 0) return "";
  const columns = places.flatMap(({ engine, title }) => [
    timedColumn(results, engine, `${title}, µs`, microseconds),
    timedColumn(results, engine, "TOP/s", (timed, item) => figure(teraflops(item, timed))),
  ]);
  const caption = `${LEGEND} cuBLAS has f16 weights in place of 4-bit ones, and is cuBLASLt for i8.`;
  return `${caption}\n\n${tabulate(cases, [["Case", rowTitle], ...columns])}`;
}

function formats(results: Figures): string {
  const cases = casesOf(results, "formats");
  const places = ourPlaces(results);
  const [first] = cases;
  if (!first || places.length === 0) return "";
  const rate = ({ seconds }: Timed, item: WeightsCase) => weightBytesOf(item) / seconds;
  const columns = places.flatMap(({ engine, title, about: { bytesPerSecond } }) => [
    timedColumn(results, engine, `${title}, µs`, microseconds),
    timedColumn(results, engine, "GB/s", (timed, item) => figure(rate(timed, item) / 1e9)),
    timedColumn(results, engine, "Share", (timed, item) =>
      bytesPerSecond ? `${((100 * rate(timed, item)) / bytesPerSecond).toFixed(0)}%` : "",
    ),
  ]);
  const bandwidths = places.map(
    ({ title, about: { bytesPerSecond } }) =>
      `${bytesPerSecond ? `${figure(bytesPerSecond / 1e9)} GB/s` : "not measured"} in ${title}`,
  );
  const caption =
    `Each format at ${first.m}×${first.n}×${first.k}. Bits and GB/s count the weights and their ` +
    `scales. The share is of the memory's bandwidth in the same run: ${bandwidths.join(", and ")}.`;
  const heads: Column[] = [
    ["Format", ({ format }) => format],
    ["Bits a weight", ({ format }) => bitsPerWeight(format).toFixed(2)],
  ];
  return `${caption}\n\n${tabulate(cases, [...heads, ...columns])}`;
}

function gated(results: Figures): string {
  const cases = casesOf(results, "gated").filter((item) => item.gated);
  const places = ourPlaces(results);
  if (cases.length === 0 || places.length === 0) return "";
  const columns = places.flatMap(({ engine, title }): Column[] => {
    const ungated = (item: WeightsCase) => {
      const other = baselineOf(results, item);
      return other ? cell(results, other, engine, microseconds) : "";
    };
    return [
      timedColumn(results, engine, `${title}, µs`, microseconds),
      ["Ungated, µs", ungated],
      ["Over ungated", (item) => overBaseline(results, item, engine)?.toFixed(2) ?? ""],
    ];
  });
  const caption =
    "SwiGLU beside the same product ungated, which writes all N columns. A ratio above 1 is faster.";
  return `${caption}\n\n${tabulate(cases, [["Case", rowTitle], ...columns])}`;
}

function ratioRows(results: Figures, item: WeightsCase): string[][] {
  const target = item.targets?.wgemm;
  const ratio = overBaseline(results, item, "wgemm");
  if (!target || ratio === undefined || !isFromGpu(results, "wgemm")) return [];
  const other = baselineOf(results, item) as WeightsCase | undefined;
  const vendor = item.format === "i8" ? "cuBLASLt" : "cuBLAS in f16";
  const measure = `Over ${other ? `our ${other.format}` : vendor}, in Node`;
  const figures = [ratio.toFixed(3), target.floor.toFixed(2), target.aim.toFixed(2)];
  return [[rowTitle(item), measure, ...figures, reached(ratio, target)]];
}

function browserRows(results: Figures, item: WeightsCase): string[][] {
  const target = item.browserTarget;
  const timed = timedIn(results, item, CHROMIUM);
  if (!target || !timed || !isFromGpu(results, CHROMIUM)) return [];
  const value = teraflops(item, timed);
  const figures = [figure(value), `${target.floor}`, `${target.aim}`];
  return [[rowTitle(item), "TOP/s in Chromium", ...figures, reached(value, target)]];
}

function targets(results: Figures): string {
  const cases = results.cases.filter(isWeightsCase);
  if (cases.length === 0) return "";
  const rows = [ratioRows, browserRows].flatMap((rowsOf) =>
    cases.flatMap((item) => rowsOf(results, item)),
  );
  if (rows.length === 0)
    return "The floors and aims need their cases and baselines on a GPU, at full size.";
  return table(["Case", "Measure", "Figure", "Floor", "Aim", "Reached"], rows, [..."llrrrl"]);
}

/** Each by the name that its markers in a page have. Those without figures are empty. */
export function weightsSectionsOf(report: Report): Record<string, string> {
  return {
    "weights-machine": describeAllMachines(report),
    weights: products(report),
    "weights-formats": formats(report),
    "weights-gated": gated(report),
    "weights-targets": targets(report),
  };
}
