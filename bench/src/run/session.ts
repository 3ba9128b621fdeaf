// One run of some cases on some engines, from the command line's options to the saved results.
import { appendFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { describeEngine, describeOutcome, figure } from "../report/cells.ts";
import type { About, Results } from "../results.ts";
import { save } from "../results_file.ts";
import { type Entry, isBrowser, roster } from "../roster.ts";
import { type Case, isWeightsCase, titleOf } from "../suite.ts";
import { flagsOf, startChromium, versionOfChromium } from "./chromium.ts";
import { startWorker } from "./process.ts";
import { Program } from "./program.ts";
import { type Entrant, type Lane, runAll } from "./schedule.ts";
import { Worker } from "./worker.ts";

export interface RunOptions {
  engine: string[];
  case?: string[];
  scale?: number;
  seconds: number;
  jobs: number;
  round: number;
  timeout: number;
  limit?: number;
  out: string;
  python: string;
  pytorchDevice: string;
  cppWgpu?: string;
  cppDawn?: string;
  chromium?: string;
}

/** Where the run is, and at what size. */
type Setting = Pick<Results, "gpu" | "scale">;

const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const elapsed = () => performance.now() / 1000;
const say = (text: string) => console.error(`${elapsed().toFixed(1).padStart(6)} s  ${text}`);

/** At full size the figures would pass for a GPU's, so there a browser must find one. */
const isOnCpu = ({ gpu, scale }: Setting) => gpu === undefined && scale > 1;

/** Nothing if the options name no program for it. */
function createLane(
  { name, host }: Entry,
  options: RunOptions,
  setting: Setting,
  timeout: () => number,
): Lane | undefined {
  if (host === "program") {
    const path = name === "cpp-dawn" ? options.cppDawn : options.cppWgpu;
    return path ? new Program(path, timeout) : undefined;
  }
  const log = (line: string) => appendFileSync(`${options.out}.log`, `${name}: ${line}\n`);
  if (isBrowser(host)) {
    const { chromium } = options;
    if (!chromium) return undefined;
    const onCpu = isOnCpu(setting);
    const query = { engine: name.slice(host.length + 1), adapter: onCpu ? "software" : "gpu" };
    return new Worker(() => startChromium(chromium, flagsOf(host, onCpu), query, log), timeout);
  }
  const command =
    host === "python"
      ? ([options.python, beside("pytorch/worker.py"), options.pytorchDevice] as const)
      : ([process.execPath, beside("worker.js"), name] as const);
  return new Worker(() => startWorker(command, log), timeout);
}

function describeBrowsers(entries: Entry[], { chromium }: RunOptions, setting: Setting) {
  const used = [...new Set(entries.map(({ host }) => host))].filter(isBrowser);
  if (!chromium || used.length === 0) return undefined;
  const version = versionOfChromium(chromium);
  return Object.fromEntries(
    used.map((browser) => [browser, { version, flags: flagsOf(browser, isOnCpu(setting)) }]),
  );
}

export function describeInvocation(): Pick<Results, "command" | "date" | "host"> {
  // Without folders, which would only tell of the machine that it ran on.
  const words = process.argv
    .slice(2)
    .map((word) => word.replace(/[^=]*\/.*/, (path) => basename(path)));
  return {
    command: ["./run bench", ...words].join(" "),
    date: new Date().toISOString().slice(0, 10),
    host: `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, Node ${process.versions.node}`,
  };
}

function emptyResults(cases: Case[], setting: Setting): Results {
  return {
    ...describeInvocation(),
    ...setting,
    engines: {},
    cases,
    outcomes: Object.fromEntries(cases.map(({ id }) => [id, {}])),
  };
}

function takes({ name, role, host }: Entry, item: Case, options: RunOptions): boolean {
  if (role === "vendor" && isWeightsCase(item)) return item.baseline === name;
  return host !== "program" || options.case !== undefined || !!item.native;
}

export async function runSession(cases: Case[], setting: Setting, options: RunOptions) {
  const results = emptyResults(cases, setting);
  save(options.out, results);
  writeFileSync(`${options.out}.log`, "");

  const secondsLeft = () => (options.limit ?? Infinity) - elapsed();
  const entries = roster.filter(({ name }) => options.engine.includes(name));
  results.browsers = describeBrowsers(entries, options, setting);
  const shares = entries.reduce((sum, { share }) => sum + share, 0) || 1;
  const hasFormats = cases.some((item) => isWeightsCase(item) && item.table === "formats");
  const entrants = entries.flatMap((entry): Entrant[] => {
    // CUDA's libraries are gigabytes, which load slowly from a cold disk.
    const patience = options.timeout * (entry.host === "python" ? 3 : 1);
    const timeout = () => Math.max(0.1, Math.min(patience, secondsLeft()));
    const first = createLane(entry, options, setting, timeout);
    if (!first) {
      const option = isBrowser(entry.host) ? "chromium" : entry.name;
      results.engines[entry.name] = { absent: `--${option} names no program` };
      return [];
    }
    const count = Math.min(
      Math.round((options.jobs * entry.share) / shares),
      options.round,
      cases.length,
    );
    const others = Array.from(
      { length: count - 1 },
      () => createLane(entry, options, setting, timeout) as Lane,
    );
    return [
      {
        name: entry.name,
        lanes: [first, ...others],
        isEssential: entry.role === "wgemm" || entry.role === "vendor",
        opensAlone: entry.opensAlone ?? false,
        probesBandwidth: entry.role === "wgemm" && hasFormats,
        takes: (item) => takes(entry, item, options),
      },
    ];
  });

  const width = Math.max(...entries.map(({ name }) => name.length)) + 2;

  await runAll(
    entrants,
    cases,
    { ...options, secondsLeft },
    {
      opened(engine, about) {
        results.engines[engine] = about;
        say(`${engine}: ${describeEngine(about)}`);
      },
      prepared: (engine, count) => say(`${engine}: prepared ${count}`),
      probed(engine, bandwidth) {
        if (typeof bandwidth !== "number")
          return say(`${engine}: no bandwidth: ${bandwidth.failed}`);
        (results.engines[engine] as About).bytesPerSecond = bandwidth;
        say(`${engine}: the memory's bandwidth is ${figure(bandwidth / 1e9)} GB/s`);
      },
      finished(engine, item, outcome) {
        results.outcomes[item.id] = { ...results.outcomes[item.id], [engine]: outcome };
        save(options.out, results);
        say(`${engine.padEnd(width)}${titleOf(item).padEnd(46)}${describeOutcome(item, outcome)}`);
      },
    },
  );
  save(options.out, results);
  say(`saved ${options.out}, and what the engines printed in ${basename(options.out)}.log`);
  return results;
}
