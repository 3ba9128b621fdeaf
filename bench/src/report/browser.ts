// The figures from a browser, as Markdown.
import { type About, type Figures, type Results, timedIn } from "../results.ts";
import { type Browser, browsers, inBrowser } from "../roster.ts";
import { adapterOf, describeRun, figure, teraflops } from "./cells.ts";
import {
  byCase,
  type Column,
  columnsOf,
  isFromGpu,
  LEGEND,
  leadColumn,
  namesOf,
  reached,
  rowTitle,
  speed,
  table,
} from "./columns.ts";
import type { Report } from "./combine.ts";

const browserNames = Object.keys(browsers) as Browser[];

const enginesIn = (results: Figures, browser: Browser) =>
  [...inBrowser(browser, "wgemm", "set-up"), ...inBrowser(browser, "peer", "baseline")].filter(
    ({ name }) => name in results.engines,
  );

/** The features that bear on speed. The results have them all. */
function featuresOf({ features = [], workgroupBytes = 0 }: About): string {
  const relevant = features.filter((name) => /f16|subgroup/.test(name));
  return [...relevant, `${workgroupBytes / 1024} KiB of workgroup memory`].join(", ");
}

function machine(run: Results): string[] {
  const parts = browserNames.flatMap((browser) => {
    const rows = enginesIn(run, browser).map(({ name, title }) => {
      const about = run.engines[name] as About | { absent: string };
      if ("absent" in about) return [title, "absent", "", ""];
      return [title, about.version, adapterOf(about), featuresOf(about)];
    });
    if (rows.length === 0) return [];
    const used = run.browsers?.[browser];
    const program = used ? `${used.version}, with \`${used.flags.join(" ")}\`` : "none was found";
    return [
      `**${browsers[browser]}**: ${program}.`,
      table(["Engine", "Version", "Adapter", "Its device has"], rows),
    ];
  });
  return parts.length > 0 ? [describeRun(run), ...parts] : [];
}

function speeds(results: Figures, browser: Browser): string {
  const engines = enginesIn(results, browser);
  if (engines.every(({ name }) => "absent" in (results.engines[name] ?? {}))) return "";
  const wgemm = `${browser}:wgemm`;
  const columns: Column[] = [
    ...columnsOf(results, engines, speed),
    leadColumn(results, "Over the best peer", wgemm, namesOf(inBrowser(browser, "peer"))),
  ];
  if ("wgemm" in results.engines) columns.push(leadColumn(results, "Over Node", wgemm, ["wgemm"]));
  return `TFLOP/s in ${browsers[browser]}. ${LEGEND}\n\n${byCase(results, columns)}`;
}

function targets(results: Figures): string {
  const engine = "chromium:wgemm";
  const rows = results.cases.flatMap((item) => {
    const timed = timedIn(results, item, engine);
    if (!timed || !item.browserTarget) return [];
    const { floor, aim } = item.browserTarget;
    const value = teraflops(item, timed);
    return [[rowTitle(item), figure(value), `${floor}`, `${aim}`, reached(value, { floor, aim })]];
  });
  if (rows.length === 0) return "";
  if (!isFromGpu(results, engine)) return "The floors and aims are for a GPU, at full size.";
  return table(["Case", "TFLOP/s in Chromium", "Floor", "Aim", "Reached"], rows, [..."lrrrl"]);
}

export function browserSectionsOf(report: Report): Record<string, string> {
  return {
    "browser-machine": report.runs.flatMap(machine).join("\n\n"),
    ...Object.fromEntries(browserNames.map((browser) => [browser, speeds(report, browser)])),
    "browser-targets": targets(report),
  };
}
