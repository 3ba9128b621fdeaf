import { expect, test, vi } from "vitest";
import { createContext, fromF16, type Matmul, toF16 } from "wgemm";
import type { Case } from "./corpus/case.ts";
import { validated } from "./corpus/gpu.ts";
import { runCase } from "./corpus/runner.ts";
import { lavapipe, requestNamelessDevice } from "./node/dawn.ts";
import { wgemmError } from "./node/suite.ts";

const gpu = lavapipe();
const f16 = { dtype: "f16", shape: [256, 256] } as const;
const problem: Matmul = { op: "matmul", a: f16, b: f16 };
const testCase: Case = {
  name: "a product that suits matrices",
  problem,
  kernels: [],
  samples: 2000,
  runs: [{ out: { shape: [256, 256] } }],
};

/** A context on a device whose compiler refuses the shaders that match. */
async function contextThatRefuses(pattern: RegExp) {
  const { device, adapter } = await requestNamelessDevice(gpu);
  const createShaderModule = device.createShaderModule.bind(device);
  const compiles = vi.spyOn(device, "createShaderModule").mockImplementation(({ code }) => {
    return createShaderModule({ code: pattern.test(code) ? "const x = planted_fault;" : code });
  });
  return { context: await createContext(device, { adapter }), compiles };
}

test("matrices are found without an adapter", async () => {
  const context = await createContext((await requestNamelessDevice(gpu)).device);
  expect(context.caps.subgroupMatrix).toBe(true);
  expect(context.caps.matrixConfigs).toBeUndefined();
  const ran = await validated(context.device, () => runCase(context, testCase, "auto"));
  expect([...ran]).toEqual(["subgroup_matrix"]);
});

test("the next family runs if matrices do not compile, and explain tells why", async () => {
  const { context, compiles } = await contextThatRefuses(/subgroupMatrixLoad/);
  const ran = await validated(context.device, () => runCase(context, testCase, "auto"));
  expect([...ran]).toEqual(["tiled"]);

  const verdicts = (await context.compile(problem)).explain();
  expect(verdicts[0]).toMatchObject({ chosen: true, kernel: expect.stringMatching(/^tiled/) });
  expect(verdicts).toContainEqual(
    expect.objectContaining({
      kernel: expect.stringMatching(/^subgroup_matrix/),
      applies: false,
      reason: expect.stringContaining("planted_fault"),
    }),
  );

  // The context remembers: another problem does not try them again.
  compiles.mockClear();
  await context.compile({ ...problem, epilogue: { activation: "relu" } });
  const sources = compiles.mock.calls.map(([{ code }]) => code);
  expect(sources).toEqual([expect.not.stringContaining("subgroupMatrixLoad")]);
});

test("a failure that is one problem's own rules nothing out for another", async () => {
  // Only a problem with this N has the fault, on whichever kernel.
  const { context } = await contextThatRefuses(/size_n\(\) -> u32 { return 264u/);
  const spoilt = { ...problem, b: { ...f16, shape: [256, 264] } };
  for (const kernel of ["subgroup_matrix", "gemv:subgroups=1", "naive:tile=8x8,split=0"]) {
    await expect(context.compile(spoilt, { kernel })).rejects.toEqual(
      wgemmError("compile-failed", /planted_fault/),
    );
    const verdicts = (await context.compile(problem, { kernel })).explain();
    expect(verdicts.filter(({ reason }) => reason.includes("did not compile"))).toEqual([]);
  }
});

test("one call falls back too, also when calls overlap", async () => {
  const { context, compiles } = await contextThatRefuses(/subgroupMatrixLoad/);
  const ones = { data: toF16(Array(256 * 256).fill(1)), shape: [256, 256] };
  for (const { data, kernel } of await Promise.all([0, 1].map(() => context.matmul(ones, ones)))) {
    expect([kernel, new Set(fromF16(data))]).toEqual([
      expect.stringMatching(/^(tiled|gemv)/),
      new Set([256]),
    ]);
  }
  const sources = compiles.mock.calls.map(([{ code }]) => code);
  expect(sources).toContainEqual(expect.stringContaining("subgroupMatrixLoad"));
});

test("weights are packed without their halves if those do not compile", async () => {
  const { context, compiles } = await contextThatRefuses(/halves\/pack/);
  const split: Matmul = {
    op: "matmul",
    a: { shape: [4, 16] },
    b: { shape: [16, 128] },
    constantB: true,
    precision: { splitF32: true },
  };
  await runCase(
    context,
    { ...testCase, problem: split, runs: [{ out: { shape: [4, 128] } }] },
    "auto",
  );
  const sources = compiles.mock.calls.map(([{ code }]) => code);
  expect(sources).toContainEqual(expect.stringContaining("halves/pack"));
});

test("a forced family that does not compile is an error, not a fallback", async () => {
  const { context } = await contextThatRefuses(/subgroupMatrixLoad/);
  await expect(context.compile(problem, { kernel: "subgroup_matrix" })).rejects.toEqual(
    wgemmError("compile-failed", /planted_fault/),
  );
});

test("if nothing compiles, the error has the compiler's words", async () => {
  const { context } = await contextThatRefuses(/fn main/);
  await expect(context.compile(problem)).rejects.toEqual(
    wgemmError("compile-failed", /planted_fault/),
  );
});
