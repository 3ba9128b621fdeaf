// Puts the tables and the chart into a Markdown page, between its marker comments.
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { chartOf } from "./chart.ts";
import { type Reports, sectionsBy } from "./kinds.ts";

const SECTION = /(<!-- bench:([\w-]+) -->)((?:(?!<!-- bench:).)*?)(<!-- \/bench -->)/gs;

/** The chart goes beside the page, under its name. A part that has no figures is left as it is. */
export function updatePage(path: string, reports: Reports, tfjs?: string): void {
  const chartPath = `${path.replace(/\.md$/, "")}.svg`;
  const tables = sectionsBy.products(reports.products);
  const sections: Record<string, string | undefined> = {
    ...tables,
    ...sectionsBy.attention(reports.attention),
    ...sectionsBy.weights(reports.weights),
    tfjs,
    chart: tables.speed && `![The speed of each library on each case](${basename(chartPath)})`,
  };
  const page = readFileSync(path, "utf8");
  const names = [...page.matchAll(SECTION)].map((match) => match[2] as string);
  const opened = page.split("<!-- bench:").length - 1;
  if (
    opened === 0 ||
    opened !== names.length ||
    !names.every((name) => Object.hasOwn(sections, name))
  ) {
    throw new Error(
      `${path} must have pairs of <!-- bench:NAME --> and <!-- /bench -->, ` +
        `where NAME is one of ${Object.keys(sections).join(", ")}`,
    );
  }
  if (names.includes("chart") && sections.chart)
    writeFileSync(chartPath, chartOf(reports.products));
  writeFileSync(
    path,
    page.replace(SECTION, (whole, start, name, _old, end) =>
      sections[name] ? `${start}\n\n${sections[name]}\n\n${end}` : whole,
    ),
  );
}
