import { expect, test, vi } from "vitest";
import {
  type Calibration,
  type Matmul,
  mergeTuning,
  parseTuning,
  type Trial,
  type TuneProgress,
  type TuningTable,
  upTo,
} from "wgemm";
import { lavapipe, openContext } from "./node/dawn.ts";
import { wgemmError } from "./node/suite.ts";

const gpu = lavapipe();
const problem: Matmul = { op: "matmul", a: { shape: [24, 96] }, b: { shape: [96, 40] } };

/** Tunes until `count` trials have run. */
async function tuneFor(count: number, context: Awaited<ReturnType<typeof openContext>>) {
  const abort = new AbortController();
  const seen: Trial[] = [];
  const onTrial = (trial: Trial) => seen.push(trial) === count && abort.abort();
  const tuned = await context.tune(problem, { seconds: 600, signal: abort.signal, onTrial });
  expect(tuned.trials).toEqual(seen);
  return tuned;
}

test("measure verifies and times any layout, with and without timestamps", async () => {
  const strided: Matmul = {
    op: "matmul",
    a: { dtype: "f16", shape: [upTo(64), 24], strides: [27, 1] },
    b: { shape: [24, 10] },
    constantB: true,
    epilogue: { bias: { shape: [10], sharesOutputBuffer: true } },
    out: { strides: [13, 1] },
  };
  const options = { kernel: "naive", sizes: { a: { shape: [5, 24] } }, seconds: 0, copies: 3 };
  for (const kind of ["adapter", "default"] as const) {
    const measured = await (await openContext(gpu, kind)).measure(strided, options);
    expect(measured).toMatchObject({
      kernel: "naive:tile=8x8",
      verification: { passed: true, checked: 50 },
      timestamps: kind === "adapter",
      flops: 2 * 5 * 10 * 24,
      resources: { threads: 64 },
    });
    expect(measured.seconds).toBeGreaterThan(0);
  }
});

test("a problem that is compiled again follows a new calibration", async () => {
  const context = await openContext(gpu, "default");
  const { adapter, implementation } = (await context.tune(problem, { seconds: 0 })).entry;
  const other: Matmul = { op: "matmul", a: { shape: [8, 8] }, b: { shape: [8, 8] } };
  const estimate = async () => (await context.compile(other)).explain()[0].estimatedSeconds;
  expect(await estimate()).toBeLessThan(0.1);
  const slow = { adapter, implementation, launchSeconds: 0.5 } as Calibration;
  context.addTuning({ version: 1, entries: [], calibrations: [{ ...slow, adapter: "another" }] });
  expect(context.calibration).toBeUndefined();
  context.addTuning({ version: 1, entries: [], calibrations: [slow] });
  expect(context.calibration).toMatchObject(slow);
  expect(await estimate()).toBeGreaterThan(0.1);
});

test("what is tuned or added is what compiles from then on", async () => {
  const context = await openContext(gpu);
  const { entry, trials, cancelled } = await tuneFor(4, context);
  expect(cancelled).toBe(true);
  // The rematch of the last one may follow.
  expect([4, 5, 6]).toContain(trials.length);
  expect(trials.filter(({ error }) => error)).toEqual([]);
  expect(context.tuning).toEqual({ version: 1, entries: [entry] });
  expect((await context.compile(problem)).explain()[0].reason).toMatch(/tuning table/);

  const other: TuningTable = { version: 1, entries: [{ ...entry, kernel: "naive:tile=4x8" }] };
  context.addTuning(await parseTuning(JSON.stringify(other)));
  expect((await context.compile(problem)).plan().run.kernel).toBe("naive:tile=4x8");
});

test("the tuner passes over a kernel that does not compile, and one that is wrong", async () => {
  const context = await openContext(gpu);
  await context.compile(problem);
  const create = context.device.createShaderModule.bind(context.device);
  const sabotage = [
    (code: string) => code,
    (code: string) => `${code} nonsense`,
    // It writes nothing, so the first kernel's result would pass for its own if that were left.
    (code: string) => code.replace(/(fn finish\(.*\{)/, "$1 if (row < 1000u) { return; }"),
  ];
  let trial = 0;
  vi.spyOn(context.device, "createShaderModule").mockImplementation((module) =>
    create({ ...module, code: sabotage[trial](module.code) }),
  );
  const abort = new AbortController();
  const wrong: unknown[] = [];
  const onTrial = (_: Trial, progress: TuneProgress) => {
    wrong.push(progress.wrong);
    if (++trial === sabotage.length) abort.abort();
  };
  const { entry, trials } = await context.tune(problem, {
    signal: abort.signal,
    onTrial,
    seconds: 600,
  });
  expect(trials.map(({ error }) => error)).toEqual([
    "",
    expect.stringMatching(/did not compile/),
    expect.stringMatching(/past the error bound/),
  ]);
  expect(wrong).toEqual([false, false, true]);
  expect(entry.kernel).toBe(trials[0].kernel);
  const verdicts = (await context.compile(problem)).explain();
  expect(verdicts.filter(({ reason }) => reason.includes("did not compile"))).toEqual([]);
});

test("a sweep verifies the rungs that need features, and can be cancelled", async () => {
  const context = await openContext(gpu);
  const abort = new AbortController();
  const { peaks, rungs, cancelled } = await context.sweep({
    size: 40,
    seconds: 0,
    rungs: ["naive", "8x8-subgroups", "subgroup-matrix", "auto"],
    signal: abort.signal,
    onRung: (_, index, count) => index === count - 2 && abort.abort(),
  });
  expect(cancelled).toBe(true);
  expect(rungs).toMatchObject([
    { error: "", speedUp: 1 },
    { error: "", kernel: expect.stringMatching(/^direct.*subgroups=1/) },
    { error: "", kernel: expect.stringMatching(/^subgroup_matrix/) },
  ]);
  expect(Math.min(...Object.values(peaks))).toBeGreaterThan(0);
  const { seconds, shareOfPeak } = rungs[2];
  expect(shareOfPeak).toBeCloseTo((2 * 40 ** 3) / seconds / peaks.matrixFlopsPerSecond, 9);
});

test("a sweep tells a wrong rung from one that does not apply", async () => {
  const context = await openContext(gpu, "default");
  const create = context.device.createShaderModule.bind(context.device);
  vi.spyOn(context.device, "createShaderModule").mockImplementation((module) =>
    create({ ...module, code: module.code.replace("var sum = Sum();", "var sum = Sum(1);") }),
  );
  const { rungs } = await context.sweep({
    size: 8,
    seconds: 0,
    rungs: ["naive", "subgroup-matrix"],
  });
  expect(rungs).toMatchObject([
    { wrong: true, error: expect.stringMatching(/past the error bound/) },
    { wrong: false, error: expect.stringMatching(/does not apply/) },
  ]);
});

test("wrong options and damaged tables are refused by name", async () => {
  const context = await openContext(gpu);
  const refuses = (call: Promise<unknown>, message: RegExp) =>
    expect(call).rejects.toEqual(wgemmError("invalid-argument", message));
  await refuses(context.tune(problem, { seconds: -1 }), /seconds is -1/);
  await refuses(context.tune(problem, { budget: 1 } as object), /budget/);
  await refuses(context.measure(problem, { copies: 0.5 }), /copies/);
  await refuses(context.sweep({ rungs: ["9x9"] }), /9x9.*8x8/);
  await refuses(parseTuning("{", "mine.json"), /^mine.json is not valid JSON/);
  await refuses(mergeTuning({ version: 2, entries: [] } as never), /version 2/);
});
