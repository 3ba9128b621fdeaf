// Runs the shader forms that only other vendors' GPUs get, on lavapipe under their names.
import { describe, expect, test } from "vitest";
import { type Context, createContext, createPlanner, requestDevice } from "wgemm";
import type { Case } from "./corpus/case.ts";
import { runCase } from "./corpus/runner.ts";
import { readCorpus } from "./node/corpus_files.ts";
import { lavapipe, onRealGpu } from "./node/dawn.ts";
import { ATTENTION_CASES_A_ROUND, attentionCases, SMALL_HEADS } from "./property/attention.ts";
import { CASES_A_ROUND, propertyCases } from "./property/cases.ts";

const gpu = lavapipe();

/** The range of subgroup sizes is Intel's. lavapipe has only its smallest, which is the one pinned. */
async function openAs(vendor: string): Promise<Context> {
  const { device, adapter } = await requestDevice({ gpu });
  const own: GPUAdapterInfo & { subgroupMatrixConfigs?: unknown } = adapter.info;
  const { subgroupMinSize, subgroupMaxSize, subgroupMatrixConfigs } = own;
  const sizes = { subgroupMinSize, subgroupMaxSize: onRealGpu ? subgroupMaxSize : 32 };
  Object.defineProperty(adapter, "info", { value: { vendor, ...sizes, subgroupMatrixConfigs } });
  return createContext(device, { adapter });
}

const cases = propertyCases(7, CASES_A_ROUND);
const ofKind = (kind: string, count: number) =>
  cases.filter(({ name }) => name.endsWith(kind)).slice(0, count);
const products = ["matmul", "quantized", "conv2d"].flatMap((kind) => ofKind(kind, 1));
const [, tiledAttention, matrixAttention] = attentionCases(7, ATTENTION_CASES_A_ROUND, SMALL_HEADS);

async function runWith(context: Context, testCase: Case, kernel: string, form: RegExp) {
  const { shaders } = await createPlanner(testCase.problem, context.caps, { kernel });
  expect(shaders.map(({ source }) => source).join()).toMatch(form);
  await runCase(context, testCase, kernel);
}

describe("as Mali", async () => {
  const context = await openAs("arm");

  test.each(products)("$name with a rolled loop over the tile", async (testCase) => {
    await runWith(context, testCase, "tiled", /prefetch\/rolled/);
  });

  test.each(ofKind("depthwise", 2))(
    "$name with a rolled loop over the filter",
    async (testCase) => {
      await runWith(context, testCase, "depthwise", /tap_row < u32\(/);
    },
  );

  test("attention on plain tiles", async () => {
    await runWith(context, tiledAttention, "tiled:split=0", /attention\/tiled/);
  });

  test.each(ofKind("quantized", 1))("$name with short runs of codes", async (testCase) => {
    await runWith(context, testCase, "gemv:codes=8,transposed=0", /const B_RUN = 8u;/);
  });
});

describe("as NVIDIA", async () => {
  const context = await openAs("nvidia");
  const corpus = readCorpus(new URL("../../tests/corpus/", import.meta.url));

  test.each(["MXFP4 is exact in f32", "subnormal scales"])("%s, through f16", async (name) => {
    const [testCase] = corpus.filter((item) => item.name === `blocks: ${name}`);
    await runWith(context, testCase, "gemv:rows=1,codes=32", /UNPACKS_SUBNORMALS = true/);
  });

  test.each([
    ["each weight of Q4_1 in f16", "gemv", true],
    ["each weight of Q5_1 in f16", "tiled", true],
    ["each weight of Q2_K in f16", "gemv:codes=16", true],
    ["each weight of Q4_K in f16", "gemv:codes=64", true],
    ["each weight of Q5_K in f16", "direct", true],
    ["weights past the range of f16", "gemv", true],
    ["Q4_K is exact in f32", "gemv", false],
  ])("%s on %s, where levels are subnormal: %s", async (name, kernel, areSubnormal) => {
    const [testCase] = corpus.filter((item) => item.name === `blocks: ${name}`);
    await runWith(context, testCase, kernel, new RegExp(`SUBNORMAL_LEVELS = ${areSubnormal}`));
  });
});

describe("as Intel", async () => {
  const context = await openAs("intel");
  // A real GPU may have only one size, and then none is pinned.
  const pinned = onRealGpu ? /@compute/ : /@subgroup_size\(8\)/;

  test.each(products)("$name with pinned subgroups", async (testCase) => {
    await runWith(context, testCase, "tiled:tile=64x64x16,block=8x8", pinned);
  });

  test.each(["gemv:rows=8,subgroups=1", "direct:block=4x8,subgroups=1"])(
    "%s exchanges values within pinned subgroups",
    (kernel) => runWith(context, products[0], kernel, pinned),
  );

  test("attention works on matrices in pinned subgroups", async () => {
    await runWith(context, matrixAttention, "subgroup_matrix:split=0", pinned);
  });

  test("matrices work in pinned subgroups", async () => {
    const [testCase] = products;
    const problem = { ...testCase.problem, precision: { f16Inputs: true } };
    await runWith(context, { ...testCase, problem }, "subgroup_matrix", pinned);
  });
});
