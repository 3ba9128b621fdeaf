// measure, tune and sweep. Of a time, all that counts is that there is one.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  type Measurement,
  type MeasureOptions,
  mergeTuning,
  type Peaks,
  type Problem,
  parseTuning,
  type Rung,
  type Sweep,
  type SweepOptions,
  type Trial,
  type Tuned,
  type TuneOptions,
  type TuneProgress,
  type TuningEntry,
  type TuningTable,
  upTo,
} from "wgemm";
import { context, failure, same } from "./setup.mjs";

const problem: Problem = { op: "matmul", a: { shape: [upTo(8), 8] }, b: { shape: [8, 8] } };
const sizes = { a: { shape: [2, 8] } };
const seconds = 0.001;

test("measure", async () => {
  const options: MeasureOptions = {
    kernel: "naive",
    maxDispatchFlops: 2 ** 30,
    shippedTuning: false,
    sizes,
    seconds,
    samples: 0,
    copies: 2,
  };
  const measured: Measurement = await context.measure(problem, options);
  assert.ok(measured.kernel.startsWith("naive") && measured.verification.passed);
  assert.ok(measured.seconds > 0 && measured.resources.threads > 0);
  assert.equal(typeof measured.timestamps, "boolean");
  same([measured.verification.checked, measured.flops, measured.bytes], [16, 256, 384]);
});

test("tune", async () => {
  const controller = new AbortController();
  const trials: Trial[] = [];
  const onTrial = (trial: Trial, { leader, fraction }: TuneProgress) => {
    assert.ok(trial.kernel !== "" && trial.seconds > 0 && trial.error === "");
    assert.ok(leader.kernel !== "" && fraction >= 0);
    trials.push(trial);
    controller.abort();
  };
  const options: TuneOptions = {
    seconds: 60,
    sizes,
    family: "naive",
    onTrial,
    signal: controller.signal,
  };
  const tuned: Tuned = await context.tune(problem, options);
  assert.ok(tuned.cancelled && trials.length > 0);
  assert.deepEqual([tuned.trials, tuned.flops, tuned.entry.sizes], [trials, 256, [1, 2, 8, 8]]);
  assert.deepEqual((await parseTuning(JSON.stringify(context.tuning))).entries, [tuned.entry]);
});

test("tables", async () => {
  const entry: TuningEntry = {
    adapter: "another",
    implementation: "dawn",
    features: "16 KiB",
    kind: "f32 along k, f32 along n, to f32",
    sizes: [1, 2, 3, 4],
    kernel: "naive:tile=8x8,split=0",
    seconds: 1,
    defaultKernel: "naive:tile=8x8,split=0",
    defaultSeconds: 2,
  };
  const older: TuningTable = { version: 1, entries: [entry] };
  const merged = await mergeTuning(older, { version: 1, entries: [{ ...entry, seconds: 3 }] });
  same(
    merged.entries.map((each) => each.seconds),
    [3],
  );
  context.addTuning(merged);
  assert.ok(context.tuning.entries.some((each) => each.adapter === "another"));

  await assert.rejects(parseTuning("{"), failure("invalid-argument"));
  await assert.rejects(parseTuning("{", "mine.json"), { message: /^mine\.json/ });
});

test("sweep", async () => {
  const controller = new AbortController();
  const onRung = (rung: Rung, index: number, count: number) => {
    assert.deepEqual([rung.name, index, count], ["naive", 0, 2]);
    controller.abort();
  };
  const options: SweepOptions = {
    size: 8,
    rungs: ["naive", "auto"],
    seconds,
    onRung,
    signal: controller.signal,
  };
  const sweep: Sweep = await context.sweep(options);
  assert.deepEqual([sweep.size, sweep.cancelled, sweep.rungs.length], [8, true, 1]);
  const peaks: Peaks = sweep.peaks;
  assert.ok(
    peaks.flopsPerSecond > 0 && peaks.bytesPerSecond > 0 && peaks.matrixFlopsPerSecond >= 0,
  );

  const [rung] = sweep.rungs;
  assert.ok(rung?.error === "" && rung.kernel.startsWith("naive") && rung.description !== "");
  assert.ok(rung.seconds > 0 && rung.gigaflopsPerSecond > 0 && rung.speedUp === 1);
  assert.ok(rung.shareOfPeak > 0 && rung.shareOfBandwidth > 0 && rung.resources.threads > 0);
});
