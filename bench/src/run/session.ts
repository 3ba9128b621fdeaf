// One run of some cases on some engines, from the command line's options to the saved results.
import { appendFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { describeOutcome } from "../report/cells.ts";
import { type Results, save } from "../results.ts";
import { type Entry, roster } from "../roster.ts";
import { type Case, titleOf } from "../suite.ts";
import { Program } from "./program.ts";
import { type Entrant, type Lane, runAll } from "./schedule.ts";
import { WorkerProcess } from "./worker_process.ts";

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
}

const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const elapsed = () => performance.now() / 1000;
const say = (text: string) => console.error(`${elapsed().toFixed(1).padStart(6)} s  ${text}`);

function createLane(entry: Entry, options: RunOptions, timeout: () => number): Lane | undefined {
  if (entry.host === "program") {
    const path = entry.name === "cpp-dawn" ? options.cppDawn : options.cppWgpu;
    return path ? new Program(path, timeout) : undefined;
  }
  const log = (line: string) => appendFileSync(`${options.out}.log`, `${entry.name}: ${line}\n`);
  return new WorkerProcess(
    entry.host === "python"
      ? [options.python, beside("pytorch/worker.py"), options.pytorchDevice]
      : [process.execPath, beside("worker.js"), entry.name],
    timeout,
    log,
  );
}

function emptyResults(cases: Case[], scale: number): Results {
  // Without folders, which would only tell of the machine that it ran on.
  const words = process.argv
    .slice(2)
    .map((word) => word.replace(/[^=]*\/.*/, (path) => basename(path)));
  return {
    command: ["./run bench", ...words].join(" "),
    date: new Date().toISOString().slice(0, 10),
    host: `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, Node ${process.versions.node}`,
    scale,
    engines: {},
    cases,
    outcomes: Object.fromEntries(cases.map(({ id }) => [id, {}])),
  };
}

export async function runSession(cases: Case[], scale: number, options: RunOptions) {
  const results = emptyResults(cases, scale);
  save(options.out, results);
  writeFileSync(`${options.out}.log`, "");

  const secondsLeft = () => (options.limit ?? Infinity) - elapsed();
  const entries = roster.filter(({ name }) => options.engine.includes(name));
  const shares = entries.reduce((sum, { share }) => sum + share, 0) || 1;
  const entrants = entries.flatMap((entry): Entrant[] => {
    // CUDA's libraries are gigabytes, which load slowly from a cold disk.
    const patience = options.timeout * (entry.host === "python" ? 3 : 1);
    const timeout = () => Math.max(0.1, Math.min(patience, secondsLeft()));
    const first = createLane(entry, options, timeout);
    if (!first) {
      results.engines[entry.name] = { absent: `--${entry.name} names no program` };
      return [];
    }
    const count = Math.min(
      Math.round((options.jobs * entry.share) / shares),
      options.round,
      cases.length,
    );
    const others = Array.from(
      { length: count - 1 },
      () => createLane(entry, options, timeout) as Lane,
    );
    const takesAll = entry.host !== "program" || options.case !== undefined;
    return [
      {
        name: entry.name,
        lanes: [first, ...others],
        isEssential: entry.role === "wgemm" || entry.role === "vendor",
        takes: (item) => takesAll || !!item.native,
      },
    ];
  });

  await runAll(
    entrants,
    cases,
    { ...options, secondsLeft },
    {
      opened(engine, about) {
        results.engines[engine] = about;
        say(
          `${engine}: ${"absent" in about ? `absent: ${about.absent}` : Object.values(about).join("; ")}`,
        );
      },
      prepared: (engine, count) => say(`${engine}: prepared ${count}`),
      finished(engine, item, outcome) {
        results.outcomes[item.id] = { ...results.outcomes[item.id], [engine]: outcome };
        save(options.out, results);
        say(`${engine.padEnd(16)}${titleOf(item).padEnd(46)}${describeOutcome(item, outcome)}`);
      },
    },
  );
  save(options.out, results);
  say(`saved ${options.out}, and what the engines printed in ${basename(options.out)}.log`);
  return results;
}
