// Attention as an engine uses it: a cache that grows, lengths on the GPU, and the choice of kernel.
import { expect, test } from "vitest";
import { type Attention, createContext, createPlanner, parseTuning, upTo } from "wgemm";
import { attentionFamilies, familyOf } from "./corpus/case.ts";
import { allocate, download, submitPass, upload, validated } from "./corpus/gpu.ts";
import { countCreations } from "./node/counts.ts";
import { lavapipe, requestNamelessDevice } from "./node/dawn.ts";
import { watchCore, wgemmError } from "./node/suite.ts";

const core = watchCore();
// Taken for a GPU, so that a long cache is split over workgroups.
const { device, adapter } = await requestNamelessDevice(lavapipe());
const newContext = () => createContext(device, { adapter });
const context = await newContext();
const made = countCreations(device);

const [CAPACITY, HEAD] = [4096, 4];
const q = { shape: [1, 2, 1, HEAD] };
const OUT_BYTES = 4 * 2 * HEAD;
const cacheOf = (keys: number) => ({ shape: [1, 1, keys, HEAD] });
const zeros = allocate(device, 4 * CAPACITY * HEAD);
/** Key j has the value j + 1, so with Q = K = 0 the output tells how many keys were seen. */
const values = upload(
  device,
  Float32Array.from({ length: CAPACITY * HEAD }, (_, i) => Math.floor(i / HEAD) + 1),
);
const keysSeen = async (out: GPUBuffer) =>
  Array.from(new Float32Array(await download(device, out)), (mean) => Math.round(2 * mean - 1));
const each = (...counts: number[]) => counts.flatMap((count) => Array(2 * HEAD).fill(count));

test("a cache grows with no new buffer, bind group or shader", async () => {
  const cache = { shape: [1, 1, upTo(CAPACITY), HEAD] };
  const op = await context.compile({ op: "attention", q, k: cache, v: cache }, { maxShaders: 3 });
  const out = allocate(device, OUT_BYTES);
  const [k, v] = [zeros, values].map((buffer) => ({ buffer, ...cacheOf(0) }));
  const bound = op.bindResizable({ q: zeros, k, v, out });
  const { pipelineCount } = context;
  const kernels = new Set<string>();
  for (const keys of [1, 2, 33, 500, CAPACITY, 7]) {
    const sizes = { k: cacheOf(keys), v: cacheOf(keys) };
    expect(await made(() => expect(bound.resize(sizes)).toEqual(q.shape))).toEqual([0, 0]);
    kernels.add(bound.kernel);
    await validated(device, async () => submitPass(device, (pass) => bound.encode(pass)));
    expect(await keysSeen(out)).toEqual(each(keys));
  }
  expect(kernels.size).toBeGreaterThan(1);
  expect(context.pipelineCount).toBe(pipelineCount);
  expect(() => bound.resize({ k: cacheOf(8), v: cacheOf(9) })).toThrow(
    wgemmError("invalid-argument", /v\.shape is \[1, 1, 9, 4\]/),
  );
});

test.each(["decode:split=0", "decode:split=8"])(
  "%s follows lengths that the GPU changes between the steps of one submit",
  async (kernel) => {
    const cache = cacheOf(CAPACITY);
    const kvLengths = { dtype: "i32", shape: [1] } as const;
    const problem: Attention = { op: "attention", q, k: cache, v: cache, causal: true, kvLengths };
    const op = await context.compile(problem, { kernel });
    const steps = [1, 2, 700, CAPACITY, 3];
    const [all, length] = [upload(device, Int32Array.from(steps)), allocate(device, 4)];
    const [out, outs] = [allocate(device, OUT_BYTES), allocate(device, OUT_BYTES * steps.length)];
    const bound = op.bind({ q: zeros, k: zeros, v: values, kvLengths: length, out });

    const { calls } = core;
    const encoder = device.createCommandEncoder();
    for (const step of steps.keys()) {
      encoder.copyBufferToBuffer(all, 4 * step, length, 0, 4);
      const pass = encoder.beginComputePass();
      bound.encode(pass);
      pass.end();
      encoder.copyBufferToBuffer(out, 0, outs, OUT_BYTES * step, OUT_BYTES);
    }
    await validated(device, async () => device.queue.submit([encoder.finish()]));
    expect(core.calls).toBe(calls);
    expect(await keysSeen(outs)).toEqual(each(...steps));
  },
);

test("explain names every family, and says why one does not apply", async () => {
  const problem: Attention = { op: "attention", q, k: cacheOf(CAPACITY), v: cacheOf(CAPACITY) };
  const planner = await createPlanner(problem, context.caps);
  const verdicts = planner.explain();
  expect(new Set(verdicts.map(({ kernel }) => familyOf(kernel)))).toEqual(
    new Set(attentionFamilies),
  );
  expect(verdicts.filter(({ chosen }) => chosen)).toEqual([verdicts[0]]);
  expect(verdicts[0].kernel).toBe(planner.plan().run.kernel);
  expect(familyOf(verdicts[0].kernel)).toBe("decode");
  expect(verdicts.find(({ kernel }) => familyOf(kernel) === "subgroup_matrix")).toMatchObject({
    applies: false,
    reason: expect.stringContaining("f16Inputs"),
  });
  await expect(context.compile(problem, { kernel: "subgroup_matrix" })).rejects.toEqual(
    wgemmError("not-applicable", /f16Inputs/),
  );
});

test("measure verifies, and counts only the scores that are seen", async () => {
  const cache = { dtype: "f16", shape: [1, 2, upTo(64), 8] } as const;
  const problem: Attention = {
    op: "attention",
    q: { dtype: "f16", shape: [1, 4, 3, 8] },
    k: cache,
    v: cache,
    causal: true,
    mask: { dtype: "u8", shape: [upTo(64)] },
    sinks: { shape: [4] },
    kvLengths: { dtype: "i32", shape: [1] },
  };
  const used = { shape: [1, 2, 10, 8] };
  const sizes = { k: used, v: used, mask: { shape: [10] } };
  const measured = await context.measure(problem, {
    kernel: "decode:split=0",
    sizes,
    seconds: 0,
    copies: 2,
  });
  expect(measured).toMatchObject({
    kernel: expect.stringMatching(/^decode/),
    verification: { passed: true, checked: 4 * 3 * 8 },
    flops: 2 * 4 * (8 + 9 + 10) * (8 + 8),
  });
  expect(measured.seconds).toBeGreaterThan(0);
});

test("what is tuned is what compiles from then on, for that kind of attention alone", async () => {
  const problem: Attention = { op: "attention", q, k: cacheOf(40), v: cacheOf(40) };
  const tuner = await newContext();
  const abort = new AbortController();
  let count = 0;
  const onTrial = () => ++count === 2 && abort.abort();
  const { entry, trials } = await tuner.tune(problem, {
    seconds: 600,
    signal: abort.signal,
    onTrial,
  });
  expect(trials.length).toBeGreaterThanOrEqual(2);
  expect(trials.filter(({ error }) => error)).toEqual([]);
  expect((await tuner.compile(problem)).explain()[0].reason).toMatch(/tuning table/);

  // No planner would choose this one by itself.
  const [{ kernel }] = (await createPlanner(problem, context.caps, { kernel: "tiled" })).explain();
  const table = { version: 1, entries: [{ ...entry, kernel }] };
  const tuning = await parseTuning(JSON.stringify(table));
  const familyFor = async (some: Attention) =>
    familyOf((await createPlanner(some, context.caps, {}, [], tuning)).plan().run.kernel);
  expect(await familyFor(problem)).toBe("tiled");
  expect(await familyFor({ ...problem, softcap: 30 })).toBe("decode");
});
