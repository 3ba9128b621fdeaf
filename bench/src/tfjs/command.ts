// `./run bench tfjs`: for each model and batch, one fresh browser with the plugin and one without.
import { appendFileSync, writeFileSync } from "node:fs";
import { messageOf } from "../engine.ts";
import { nameOfGpu } from "../engines/dawn.ts";
import { save } from "../results_file.ts";
import { COLD_CACHES, flagsOf, startChromium, versionOfChromium } from "../run/chromium.ts";
import { describeInvocation } from "../run/session.ts";
import { Worker } from "../run/worker.ts";
import type { ModelName } from "./models.ts";
import type { Comparison, Sample, Side, Start, TfjsResults, Workload } from "./protocol.ts";
import { describeProfiles, describeTfjs } from "./report.ts";

export interface TfjsOptions {
  model?: ModelName[];
  batch?: number[];
  size?: number;
  rounds?: number;
  seconds: number;
  profile?: boolean;
  calibrate?: boolean;
  timeout: number;
  out: string;
  chromium?: string;
}

/**
 * Untimed rounds raise the GPU's clock, and let the JavaScript engine optimise. A stock browser rounds
 * timestamps to 65.5 µs, which a mean over several profiles evens out.
 */
const defaults = {
  gpu: {
    model: ["resnet50", "mobilenet"],
    batch: [1, 16],
    size: 224,
    rounds: 8,
    untimedRounds: 2,
    profileRuns: 10,
  },
  cpu: { model: ["mobilenet"], batch: [1], size: 32, rounds: 1, untimedRounds: 0, profileRuns: 1 },
} as const;

type Settings = Pick<TfjsOptions, "seconds" | "profile" | "calibrate"> &
  Record<"rounds" | "untimedRounds" | "profileRuns", number>;

/** Sums in another order differ by about 1e-6. Past this, it is a bug. */
const WRONG_ABOVE = 1e-3;

interface Page {
  worker: Worker;
  hasPlugin: boolean;
  rounds: Sample[][];
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] as number;

function timesOf(rounds: Sample[][]) {
  const samples = rounds.flat();
  return {
    seconds: median(samples.map(({ seconds }) => seconds)),
    hostSeconds: median(samples.map(({ hostSeconds }) => hostSeconds)),
    inferences: samples.length,
    roundSeconds: rounds.map((round) => median(round.map(({ seconds }) => seconds))),
  };
}

function differenceOf(expected: number[], actual: number[]): number {
  // JSON turns NaN into null.
  if (actual.length !== expected.length || ![...expected, ...actual].every(Number.isFinite))
    throw new Error("the outputs are not finite, or differ in size");
  const largest = (values: number[]) => values.reduce((a, b) => Math.max(a, Math.abs(b)), 0);
  const differences = expected.map((value, index) => value - (actual[index] as number));
  const difference = largest(differences) / largest(expected);
  if (!(difference <= WRONG_ABOVE)) throw new Error(`the outputs differ by ${difference}`);
  return difference;
}

/** Only the loading overlaps. Otherwise a page has the machine to itself. */
async function compare(workload: Workload, pages: Page[], options: Settings): Promise<Comparison> {
  const abouts = await Promise.all(
    pages.map(async ({ worker }) => {
      const about = await worker.open();
      await worker.model("load", workload);
      return about;
    }),
  );
  const starts: Start[] = [];
  for (const { worker, hasPlugin } of pages) {
    starts.push(await worker.model("start", { plugin: hasPlugin, calibrate: !!options.calibrate }));
  }
  for (let round = -options.untimedRounds; round < options.rounds; round++) {
    for (const { worker, rounds } of round % 2 ? pages.toReversed() : pages) {
      const samples = await worker.model("round", options.seconds);
      if (round >= 0) rounds.push(samples);
    }
  }
  const sides: Side[] = [];
  const outputs: number[][] = [];
  for (const [index, { worker, rounds }] of pages.entries()) {
    const { output, stats } = await worker.model("finish");
    const profile = options.profile
      ? await worker.model("profile", options.profileRuns)
      : undefined;
    sides.push({
      about: abouts[index],
      ...starts[index],
      ...timesOf(rounds),
      stats,
      profile,
    } as Side);
    outputs.push(output);
  }
  const [stock, plugin] = sides as [Side, Side];
  return { stock, plugin, difference: differenceOf(...(outputs as [number[], number[]])) };
}

export async function runTfjs(options: TfjsOptions): Promise<void> {
  const { chromium, out } = options;
  if (!chromium) throw new Error("--chromium names no program; expected Chromium or Chrome");
  Object.assign(process.env, COLD_CACHES);
  const gpu = await nameOfGpu();
  const settings = { ...defaults[gpu ? "gpu" : "cpu"], ...options };
  const flags = flagsOf("chromium", !gpu);
  const results: TfjsResults = {
    ...describeInvocation(),
    gpu,
    browsers: { chromium: { version: versionOfChromium(chromium), flags } },
    calibrated: !!options.calibrate,
    workloads: [],
  };
  save(out, results);
  writeFileSync(`${out}.log`, "");

  const query = { engine: "tfjs-model", adapter: gpu ? "gpu" : "software" };
  const pageOf = (hasPlugin: boolean): Page => {
    const log = (line: string) =>
      appendFileSync(`${out}.log`, `${hasPlugin ? "plugin" : "stock"}: ${line}\n`);
    const connect = () => startChromium(chromium, flags, query, log);
    return { worker: new Worker(connect, () => options.timeout), hasPlugin, rounds: [] };
  };
  for (const model of new Set(settings.model)) {
    for (const batch of new Set(settings.batch)) {
      console.error(`Running ${model} at batch ${batch}...`);
      const workload = { model, batch, size: settings.size };
      const pages = [pageOf(false), pageOf(true)];
      const outcome = await compare(workload, pages, settings).catch((error) => ({
        failed: messageOf(error),
      }));
      await Promise.all(pages.map(({ worker }) => worker.close()));
      results.workloads.push({ ...workload, ...outcome });
      save(out, results);
    }
  }
  console.log([describeTfjs(results), ...describeProfiles(results)].join("\n\n"));
  if (results.workloads.some((workload) => "failed" in workload)) process.exitCode = 1;
}
