// Runs the corpus and the property cases on any GPU. `npm run build:conformance` makes it a folder
// that needs only Node 20 and the package `webgpu`.
import { parseArgs } from "node:util";
import { create } from "webgpu";
import { WgemmError } from "wgemm";
import {
  attentionFamilies,
  families,
  jobsOf,
  packedFamilies,
  permittedFamilies,
  weightsFamilies,
} from "../corpus/case.ts";
import { isOffered, runCase } from "../corpus/runner.ts";
import { attentionCases } from "../property/attention.ts";
import { propertyCases } from "../property/cases.ts";
import { layerCases } from "../property/layers.ts";
import { packedCases } from "../property/packed.ts";
import { passCases } from "../property/passes.ts";
import { weightsCases } from "../property/weights.ts";
import { readCorpus } from "./corpus_files.ts";
import { openContexts, pollGently, toggles } from "./dawn.ts";

const usage = `node run.mjs [options]
  --cases N      how many property cases to run (default 170)
  --attention N  how many of attention's to run as well (default 80)
  --weights N    how many with blocks, bf16, integers or gates to run as well (default 100)
  --layers N     how many with other convolutions or the whole epilogue (default 120)
  --passes N     how many with Winograd, splitF32 or a copy of NCHW images (default 110)
  --packed N     how many with constant weights that are packed in blocks (default 64)
  --seed N       their seed (default 1)
  --filter TEXT  only names that match this regular expression, such as "^property" or "tiled on"
  --shard I/N    only the Ith of N equal parts, counted from 1
  --kernel NAME  force this on every case in place of its own; where it does not apply is counted
  --dawn OPTION  a further option for Dawn, such as adapter=NAME or enable-dawn-features=A,B
  --verbose      print every name with its time, and the whole of a case that fails`;

const { values: flags } = parseArgs({
  options: {
    cases: { type: "string", default: "170" },
    attention: { type: "string", default: "80" },
    weights: { type: "string", default: "100" },
    layers: { type: "string", default: "120" },
    passes: { type: "string", default: "110" },
    packed: { type: "string", default: "64" },
    seed: { type: "string", default: "1" },
    filter: { type: "string" },
    shard: { type: "string" },
    kernel: { type: "string" },
    dawn: { type: "string", multiple: true, default: [] },
    verbose: { type: "boolean" },
    help: { type: "boolean" },
  },
});
const [shard, shards] = (flags.shard ?? "1/1").split("/").map(Number);
const numbers = [
  flags.seed,
  flags.cases,
  flags.attention,
  flags.weights,
  flags.layers,
  flags.passes,
  flags.packed,
].map(Number);
const [seed, count, attentionCount, weightsCount, layerCount, passCount, packedCount] = numbers;
if (flags.help || ![shard, shards, ...numbers].every(Number.isInteger)) {
  console.error(usage);
  process.exit(flags.help ? 0 : 2);
}

// Dawn keeps only the last option of each name, so the toggles to enable go in as one.
const [enable] = toggles.split("=");
const moreToggles = flags.dawn.filter((option) => option.startsWith(enable));
const allToggles = [toggles, ...moreToggles.map((option) => option.split("=")[1])].join();
pollGently();
const contexts = await openContexts(create([...flags.dawn, allToggles]));
console.log(JSON.stringify(contexts.adapter.caps));

const cases = [
  ...readCorpus(new URL("corpus/", import.meta.url)),
  ...propertyCases(seed, count),
  ...attentionCases(seed, attentionCount),
  ...weightsCases(seed, weightsCount),
  ...layerCases(seed, layerCount),
  ...passCases(seed, passCount),
  ...packedCases(seed, packedCount),
];
const jobs = jobsOf(
  cases.map((item) => (flags.kernel ? { ...item, kernels: [flags.kernel] } : item)),
)
  .filter(({ kernel, device }) => isOffered(kernel, contexts[device].caps))
  .filter(({ name }) => new RegExp(flags.filter ?? "").test(name))
  .filter((_, index) => index % shards === shard - 1);

const tally = { passed: 0, failed: 0, notApplicable: 0 };
const ran = new Set<string>();
for (const { name, testCase, kernel, device } of jobs) {
  const start = performance.now();
  try {
    const prefix = testCase.problem.op === "attention" ? "attention " : "";
    for (const family of await runCase(contexts[device], testCase, kernel))
      ran.add(prefix + family);
    tally.passed++;
    if (flags.verbose) console.log(`ok ${Math.round(performance.now() - start)} ms ${name}`);
  } catch (error) {
    if (flags.kernel && error instanceof WgemmError && error.code === "not-applicable") {
      tally.notApplicable++;
      continue;
    }
    tally.failed++;
    console.log(`FAILED ${name}\n${(error as Error).message}`);
    if (flags.verbose) console.log(JSON.stringify(testCase.problem));
  }
}

const isWhole = !flags.filter && !flags.shard && !flags.kernel;
const offered = (family: string) => isOffered(family, contexts.adapter.caps);
const missing = [
  ...[
    ...new Set([...families, ...weightsFamilies, ...permittedFamilies, ...packedFamilies]),
  ].filter(offered),
  ...attentionFamilies.filter(offered).map((family) => `attention ${family}`),
].filter((family) => isWhole && !ran.has(family));
if (missing.length > 0) console.log(`FAILED: never ran ${missing.join(", ")}`);
console.log(`${JSON.stringify(tally)}; families: ${[...ran].sort().join(", ")}`);
process.exitCode = tally.failed > 0 || tally.passed === 0 || missing.length > 0 ? 1 : 0;
for (const context of Object.values(contexts)) context.device.destroy();
