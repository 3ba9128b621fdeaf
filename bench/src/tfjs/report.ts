// The results of `./run bench tfjs`, as Markdown.
import { readFileSync } from "node:fs";
import { markdownTable } from "markdown-table";
import { adapterOf, figure } from "../report/cells.ts";
import { models } from "./models.ts";
import type { Comparison, KernelTime, Side, TfjsResults, Workload } from "./protocol.ts";

const SLOWEST_SHOWN = 12;

const titleOf = ({ model, batch }: Workload) => `${models[model].title}, batch ${batch}`;
const milliseconds = (seconds: number) => figure(1000 * seconds);
const table = (rows: string[][]) => markdownTable(rows, { alignDelimiters: false });

/** Gives nothing for any other file, whose own reader then says what is wrong with it. */
export function loadTfjs(path: string): TfjsResults | undefined {
  try {
    const results = JSON.parse(readFileSync(path, "utf8"));
    return Array.isArray(results.workloads) ? results : undefined;
  } catch {
    return undefined;
  }
}

function callsOnWgemm({ stats }: Side): string {
  if (!stats) return "";
  const { wgemm, stock, reasons } = stats.last;
  const others = Object.entries(reasons).map(([reason, count]) => `, ${count} ${reason}`);
  return `${wgemm} of ${wgemm + stock}${others.join("")}`;
}

const columns: Record<string, (comparison: Comparison) => string> = {
  "Stock, ms": ({ stock }) => milliseconds(stock.seconds),
  "wgemm, ms": ({ plugin }) => milliseconds(plugin.seconds),
  "Speed-up": ({ stock, plugin }) => `**${(stock.seconds / plugin.seconds).toFixed(2)}**`,
  "In `predict`, ms": ({ stock, plugin }) =>
    `${milliseconds(plugin.hostSeconds)} (${milliseconds(stock.hostSeconds)})`,
  "First result, s": ({ stock, plugin }) =>
    `${figure(plugin.firstSeconds)} (${figure(stock.firstSeconds)})`,
  "Ready, s": ({ plugin }) => figure(plugin.readySeconds ?? Number.NaN),
  Difference: ({ difference }) => difference.toExponential(1),
  "Calls on wgemm": ({ plugin }) => callsOnWgemm(plugin),
};

export function describeTfjs(results: TfjsResults): string {
  const { command, date, host, gpu, browsers, calibrated, workloads } = results;
  const about = workloads.find((workload) => "plugin" in workload)?.plugin.about;
  const machine = [browsers?.chromium?.version, about?.version, about && adapterOf(about)];
  const size = workloads[0]?.size;
  const cells = Object.values(columns);
  return [
    table([
      ["Model", ...Object.keys(columns)],
      ...workloads.map((workload) => [
        titleOf(workload),
        ...cells.map((cell) => ("failed" in workload ? "failed" : cell(workload))),
      ]),
    ]),
    `The models are built in memory, with the converter's fused nodes and seeded random weights, and take ${size}×${size} images. ` +
      "Times are medians from `predict` until `data()` resolves, and those in brackets are the stock backend's. " +
      `The difference is the largest between the outputs, over the largest output.${calibrated ? " wgemm was calibrated beforehand." : ""}`,
    `\`${command}\` on ${date}. Host: ${host}${gpu ? `, ${gpu}` : ""}. ${machine.filter(Boolean).join("; ")}.`,
    ...workloads.flatMap((workload) =>
      "failed" in workload ? [`Failed: ${titleOf(workload)}: ${workload.failed}`] : [],
    ),
  ].join("\n\n");
}

function describeProfile(title: string, stock: KernelTime[], plugin: KernelTime[]): string[] {
  const total = (times: KernelTime[], name: string, field: "calls" | "seconds") =>
    times.reduce((sum, time) => sum + (name === "All" || time.name === name ? time[field] : 0), 0);
  const names = [...new Set([...plugin, ...stock].map(({ name }) => name)), "All"];
  return [
    table([
      [`${title}, on the GPU`, "Calls", "Stock, ms", "wgemm, ms"],
      ...names.map((name) => [
        name,
        `${total(plugin, name, "calls")}`,
        ...[stock, plugin].map((times) => milliseconds(total(times, name, "seconds"))),
      ]),
    ]),
    table([
      ["The slowest with the plugin", "Inputs", "Calls", "ms", "Program"],
      ...plugin
        .slice(0, SLOWEST_SHOWN)
        .map((it) => [it.name, it.shapes, `${it.calls}`, milliseconds(it.seconds), it.program]),
    ]),
  ];
}

export function describeProfiles({ workloads }: TfjsResults): string[] {
  return workloads.flatMap((workload) =>
    "plugin" in workload && workload.stock.profile && workload.plugin.profile
      ? describeProfile(titleOf(workload), workload.stock.profile, workload.plugin.profile)
      : [],
  );
}
