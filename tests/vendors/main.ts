// `./run check vendors`. docs/vendors.md describes it.
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { type Gpu, gpus } from "./gpus.ts";
import { listedProblems, randomProblems } from "./problems.ts";
import * as report from "./report.ts";
import { type Scope, survey } from "./survey.ts";

const usage = `Usage: ./run check vendors [OPTION...]

Compiles the kernels that the planner chooses for other vendors' GPUs, on Mesa's drivers. It fails
if one spills registers or starves a compute unit. Nothing is run.

  --gpu NAME       Only this GPU; may be repeated
  --problem WORDS  This problem, as \`wgemm emit\` takes it, and not the listed ones; may be repeated
  --random N       N random problems, and not the listed ones
  --spread N       For each problem, also N kernels of each family that could have been chosen
  --seed TEXT      For those two (default 0)
  --unnamed        Also report what is chosen when the GPU's name is hidden; it fails nothing
  --verbose        Describe every kernel, and not just those that fail the check
  --manual         Put the table in docs/vendors.md

GPUs: ${gpus.map(({ name }) => name).join(" ")}`;

function wholeNumber(option: string, text: string): number {
  if (!/^\d+$/.test(text)) throw new Error(`--${option} is "${text}"; expected a whole number`);
  return Number(text);
}

function readOptions() {
  const { values } = parseArgs({
    options: {
      gpu: { type: "string", multiple: true, default: gpus.map(({ name }) => name) },
      problem: { type: "string", multiple: true, default: [] },
      random: { type: "string", default: "0" },
      spread: { type: "string", default: "0" },
      seed: { type: "string", default: "0" },
      unnamed: { type: "boolean", default: false },
      verbose: { type: "boolean", default: false },
      manual: { type: "boolean", default: false },
      help: { type: "boolean", default: false },
    },
  });
  const unknown = values.gpu.find((wanted) => !gpus.some(({ name }) => name === wanted));
  if (unknown !== undefined) throw new Error(`--gpu is "${unknown}"; --help lists the GPUs`);
  const wanted = gpus.filter(({ name }) => values.gpu.includes(name));
  const spread = wholeNumber("spread", values.spread);
  const random = randomProblems(wholeNumber("random", values.random), values.seed);
  const given = [...values.problem, ...random];
  const isUsual = given.length + spread === 0 && wanted.length === gpus.length && !values.unnamed;
  if (values.manual && !isUsual) {
    throw new Error("--manual goes with no other option but --verbose");
  }
  const scope: Scope = {
    problems: given.length > 0 ? given : listedProblems(),
    spread,
    seed: values.seed,
    unnamed: values.unnamed,
  };
  return { ...values, wanted, scope };
}

/** One GPU to a core. The emulated one is by far the slowest, so it goes first. */
async function surveyAll(wanted: Gpu[], scope: Scope): Promise<report.Findings[]> {
  const isEmulated = ({ driver }: Gpu) => Number(driver.architecture !== "amd64");
  const queue = wanted.toSorted((x, y) => isEmulated(y) - isEmulated(x)).values();
  const findings: report.Findings[] = [];
  const work = async () => {
    for (const gpu of queue) {
      console.error(`Compiling for ${gpu.title}...`);
      findings[wanted.indexOf(gpu)] = report.findingsOf(gpu, await survey(gpu, scope));
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return findings;
}

async function main(): Promise<void> {
  const { wanted, scope, help, verbose, manual } = readOptions();
  if (help) return console.log(usage);
  const findings = await surveyAll(wanted, scope);

  for (const { gpu, named, unnamed } of findings) {
    for (const kernel of verbose ? [...named, ...unnamed] : named.filter(report.isFaulty)) {
      console.log(report.describeKernel(gpu, kernel));
    }
  }
  const table = report.table(findings, scope.problems.length);
  console.log(`\n${table}`);
  if (manual) report.updateManual(table);

  const all = findings.flatMap(({ named }) => named);
  const faulty = all.filter(report.isFaulty);
  if (faulty.length > 0) throw new Error(`${faulty.length} of ${all.length} shaders are at fault`);
}

try {
  await main();
} catch (error) {
  console.error(`check vendors: ${error instanceof Error ? error.message : error}`);
  // The other GPUs' surveys would go on for minutes.
  process.exit(1);
}
