// `./run bench`.
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { Command, InvalidArgumentError, Option } from "commander";
import { describeCliffs, withNeighbours } from "./cliffs.ts";
import { configs, formats } from "./decoder/model.ts";
import { messageOf } from "./engine.ts";
import { combine, type Report } from "./report/combine.ts";
import { kindOf, reportsOf, sectionsBy } from "./report/kinds.ts";
import { failuresOf } from "./report/tables.ts";
import { load } from "./results_file.ts";
import {
  attentionEngines,
  browsers,
  currentName,
  type Entry,
  productEngines,
  roster,
  weightsEngines,
} from "./roster.ts";
import { type RunOptions, runSession } from "./run/session.ts";
import { attentionCases, type Case, shrunk, suite, titleOf, weightsCases } from "./suite.ts";
import { models } from "./tfjs/models.ts";
import { describeTfjs, loadTfjs } from "./tfjs/report.ts";

/** Keeps the suite to minutes where WebGPU runs on the CPU. */
const CPU_SCALE = 16;

/** What one command can time. */
interface Group {
  cases: Case[];
  engines: Entry[];
}

const products: Group = { cases: suite, engines: productEngines };
const attention: Group = { cases: attentionCases, engines: attentionEngines };
const weights: Group = { cases: weightsCases, engines: weightsEngines };

function numberThat(expected: string, holds: (value: number) => boolean) {
  return (text: string) => {
    if (text.trim() === "" || !holds(Number(text)))
      throw new InvalidArgumentError(`Expected ${expected}.`);
    return Number(text);
  };
}

const duration = numberThat("above 0 and up to 86400", (value) => value > 0 && value <= 86400);
const count = numberThat("a whole number from 1", (value) => Number.isInteger(value) && value >= 1);
const step = numberThat(
  "whole numbers other than 0",
  (value) => Number.isInteger(value) && value !== 0,
);

function namesAmong(known: string[], matches: (name: string, word: string) => boolean) {
  return (text: string) =>
    text.split(",").flatMap((word) => {
      const found = known.filter((name) => word !== "" && matches(name, word));
      if (found.length === 0)
        throw new InvalidArgumentError(`"${word}" is none of ${known.join(", ")}.`);
      return found;
    });
}

const chromiumOption = () =>
  new Option("--chromium <program>", "Chromium, Chrome, or its headless shell").env(
    "WGEMM_CHROMIUM",
  );

const outOption = (name: string) =>
  new Option("--out <file>", "where the results are saved, as they come").default(
    fileURLToPath(new URL(`../runs/${name}`, import.meta.url)),
  );

function addRunOptions(command: Command, group: Group, out: string, engines?: string[]): Command {
  const caseIds = group.cases.map(({ id }) => id);
  const engineNames = group.engines.map(({ name }) => name);
  return command
    .option(
      "--engine <names>",
      `some of ${engineNames.join(", ")}; a browser's name stands for all in it`,
      namesAmong(
        engineNames,
        (name, word) => name === currentName(word) || name.startsWith(`${word}:`),
      ),
      engines ?? engineNames,
    )
    .option(
      "--case <words>",
      "cases whose id holds one of these; see `list`",
      namesAmong(caseIds, (id, word) => id.includes(word)),
    )
    .option(
      "--scale <n>",
      `make sizes n times smaller (default: 1, or ${CPU_SCALE} without a GPU)`,
      count,
    )
    .option("--seconds <x>", "time each result for this long", duration, 0.3)
    .option(
      "--jobs <n>",
      "processes that prepare side by side, at least one an engine",
      count,
      availableParallelism(),
    )
    .option(
      "--round <n>",
      "cases prepared at once; more is quicker, and takes GPU memory",
      count,
      4,
    )
    .option("--timeout <x>", "seconds after which one step of one case is given up", duration, 180)
    .option("--limit <x>", "seconds after which the whole run stops, with what it has", duration)
    .addOption(outOption(out))
    .option("--python <program>", "a Python that has PyTorch", "python3")
    .option("--pytorch-device <name>", "`cpu` tries the script out without CUDA", "cuda")
    .option("--cpp-wgpu <program>", "a `wgemm` that is built on wgpu-native")
    .option("--cpp-dawn <program>", "a `wgemm` that is built on Dawn")
    .addOption(chromiumOption());
}

function print(results: Report): void {
  const isStepped = results.cases.some(({ stepped }) => stepped);
  const { headline: _, ...sections } = sectionsBy[kindOf(results)](results);
  const shown = isStepped
    ? [sections.machine, sections["browser-machine"], describeCliffs(results)]
    : Object.values(sections);
  const failures = failuresOf(results).map(({ text }) => `Failed: ${text}`);
  console.log([...shown.filter(Boolean), ...failures].join("\n\n"));
}

async function run(
  group: Group,
  options: RunOptions,
  expand = (item: Case) => [item],
): Promise<void> {
  const gpu = await (await import("./engines/dawn.ts")).nameOfGpu();
  const scale = options.scale ?? (gpu === undefined ? CPU_SCALE : 1);
  const chosen = group.cases.filter(({ id }) => options.case?.includes(id) ?? true);
  // Small cases can shrink to the same size.
  const scaled = chosen.map((item) => shrunk(item, scale));
  const titles = scaled.map(titleOf);
  const cases = scaled
    .filter((item, index) => titles.indexOf(titleOf(item)) === index)
    .flatMap(expand);
  const results = await runSession(cases, { gpu, scale }, options);
  print(combine([results]));
  // What becomes of a peer is a finding, and no failure of this command.
  const ours = roster
    .filter(({ role }) => role === "wgemm" || role === "set-up")
    .map(({ name }) => name);
  const main = roster.find(({ name, role }) => role === "wgemm" && name in results.engines);
  const isMissing = main && "absent" in (results.engines[main.name] ?? {});
  if (isMissing || failuresOf(results).some(({ engine }) => ours.includes(engine)))
    process.exitCode = 1;
}

const program = new Command("./run bench").addHelpText(
  "after",
  "\n`./run bench pack` makes a folder that runs with no network: node dist/main.js ARGS\n" +
    "`./run bench selection` holds the planner's choices against measured times; try its --help",
);

addRunOptions(program.command("suite", { isDefault: true }), products, "suite.json")
  .description("time the suite on every engine (the default)")
  .action((options) => run(products, options));

addRunOptions(program.command("attention"), attention, "attention.json")
  .description("time fused attention beside PyTorch, ONNX Runtime, and two products with a softmax")
  .action((options) => run(attention, options));

addRunOptions(program.command("weights"), weights, "weights.json")
  .description("time each format of weights, integer products and gated layers")
  .action((options) => run(weights, options));

addRunOptions(program.command("cliffs"), products, "cliffs.json", ["wgemm"])
  .description("step the sizes off the suite's, and list the shapes that are much slower")
  .option(
    "--steps <list>",
    "added to one size at a time",
    (text) => [...new Set(text.split(",").map(step))],
    [-1, 1, 8, 32],
  )
  .action((options) => run(products, options, (item) => withNeighbours(item, options.steps)));

program
  .command("host [programs...]")
  .description("time planning, binding and encoding, in JavaScript and in builds of host_cost.cpp")
  .action(async (programs: string[]) => {
    const cases = fileURLToPath(new URL("host_cases.json", import.meta.url));
    await (await import("./host/report.ts")).printHostCosts(cases, programs);
  });

const decoderEngines = ["node", "onnxruntime", ...Object.keys(browsers)];

program
  .command("decoder")
  .description("time a Llama-style decoder's start-up, and its loop in five modes")
  .option(
    "--engine <names>",
    `some of ${decoderEngines.join(", ")}`,
    namesAmong(decoderEngines, (name, word) => name === word),
    ["node"],
  )
  .addOption(
    new Option("--config <name>", "the model (default: llama1b, or tiny without a GPU)").choices(
      Object.keys(configs),
    ),
  )
  .addOption(
    new Option("--weights <format>", "4-bit, or packed f16").choices(formats).default("q4"),
  )
  .option("--prompt <n>", "tokens in the prompt (default: 512, or 40 without a GPU)", count)
  .option("--long-prompt <n>", "tokens in a second prompt (default: 4000, or 100)", count)
  .option("--tokens <n>", "new tokens (default: 256, or 16)", count)
  .option("--context <n>", "tokens that the cache holds (default: 4096, or 128)", count)
  .option("--chunk <n>", "the most tokens of the prompt in one step (default: 4096, or 32)", count)
  .option("--max-shaders <n>", "the most shaders for each problem", count, 2)
  .option("--profile", "also time each kind of dispatch on the GPU")
  .option("--lazy", "start on each problem's first shader")
  .addOption(
    new Option("--plain-start", "compile with no sizes and no cap, as a baseline").conflicts([
      "maxShaders",
      "lazy",
    ]),
  )
  .option("--timeout <x>", "seconds after which an engine is given up", duration, 600)
  .addOption(outOption("decoder.json"))
  .addOption(chromiumOption())
  .action(async (options) => (await import("./decoder/measure/command.ts")).runDecoder(options));

program
  .command("tfjs")
  .description("time whole models on TensorFlow.js in Chromium, with and without wgemm's plugin")
  .option(
    "--model <names>",
    `some of ${Object.keys(models).join(", ")} (default: all, or mobilenet without a GPU)`,
    namesAmong(Object.keys(models), (name, word) => name === word),
  )
  .option("--batch <list>", "images at once (default: 1,16, or 1 without a GPU)", (text) =>
    text.split(",").map(count),
  )
  .option(
    "--size <n>",
    "the images' height and width (default: 224, or 32 without a GPU)",
    numberThat("a multiple of 32", (value) => value > 0 && value % 32 === 0),
  )
  .option("--rounds <n>", "timed turns of each page (default: 8, or 1 without a GPU)", count)
  .option("--seconds <x>", "the length of a turn", duration, 0.15)
  .option("--profile", "also time each of TensorFlow.js's kernels on the GPU")
  .option("--calibrate", "give the plugin a calibration, which is not timed")
  .option("--timeout <x>", "seconds after which one step is given up", duration, 300)
  .addOption(outOption("tfjs.json"))
  .addOption(chromiumOption())
  .action(async (options) => (await import("./tfjs/command.ts")).runTfjs(options));

program
  .command("list")
  .description("list the cases")
  .action(() => {
    const lines = (cases: Case[]) => cases.map((item) => item.id.padEnd(24) + titleOf(item));
    const others = Object.entries({ attention, weights }).flatMap(([name, { cases }]) => [
      `\nOf \`${name}\`:`,
      ...lines(cases),
    ]);
    console.log([...lines(suite), ...others].join("\n"));
  });

program
  .command("report <files...>")
  .description(
    "print the results of one run or more, or put them into the pages (*.md) among the files",
  )
  .action(async (files: string[]) => {
    const pages = files.filter((file) => file.endsWith(".md"));
    const results = files.filter((file) => !pages.includes(file));
    if (results.length === 0) throw new Error("the files are all pages; expected results too");
    const reports = reportsOf(results.filter((file) => !loadTfjs(file)).map(load));
    const tfjs = results
      .flatMap((file) => loadTfjs(file) ?? [])
      .map(describeTfjs)
      .at(-1);
    if (pages.length === 0 && tfjs) console.log(tfjs);
    for (const report of Object.values(reports)) {
      if (pages.length === 0 && report.cases.length > 0) print(report);
    }
    for (const page of pages) {
      (await import("./report/page.ts")).updatePage(page, reports, tfjs);
    }
  });

program
  .command("chart <sweep>")
  .description("print the output of `wgemm sweep --json` as an SVG chart")
  .action(async (path: string) => {
    const { sweepChartOf } = await import("./report/sweep.ts");
    process.stdout.write(sweepChartOf(JSON.parse(readFileSync(path, "utf8"))));
  });

await program.parseAsync().catch((error) => program.error(`error: ${messageOf(error)}`));
