// A setting works as it was meant, or a warning names it.
import { beforeEach, expect, test, vi } from "vitest";
import { createContext, createPlanner, type Matmul, onWarning, requestDevice, upTo } from "wgemm";
import { allocate } from "./corpus/gpu.ts";
import { lavapipe, openContext } from "./node/dawn.ts";

const gpu = lavapipe();
const context = await openContext(gpu);
const x = { data: new Float32Array([3]), shape: [1, 1] };
const problem: Matmul = { op: "matmul", a: { shape: [upTo(4), 3] }, b: { shape: [3, 2] } };

const warnings: string[] = [];
const take = () => warnings.splice(0);
const naming = (...names: string[]) => names.map((name) => expect.stringContaining(name));
beforeEach(() => {
  take();
  onWarning((message) => warnings.push(message));
});

test("each way in names a number that the epilogue does not read", async () => {
  // 6 is also the default, so only the field's presence tells.
  const epilogue = { activation: "relu", clipMax: 6 } as const;
  const clipMax = ["clipMax has no effect, as the activation is relu, not clip"];
  expect([...(await context.matmul(x, x, epilogue)).data]).toEqual([9]);
  expect(take()).toEqual(clipMax);
  const unread = { ...problem, epilogue };
  for (const call of [
    () => context.compile(unread),
    () => createPlanner(unread),
    () => context.measure(unread, { seconds: 0 }),
    () => context.tune(unread, { seconds: 0 }),
  ]) {
    await call();
    expect(take()).toEqual(clipMax);
  }
  await context.matmul(x, x, { beta: 2, slope: 0.5, clipMin: 0 });
  expect(take()).toEqual(naming("beta", "slope", "clipMin"));
});

test("settings that are read get no warning", async () => {
  await context.matmul(x, x, { addend: x, beta: 2, activation: "leaky-relu", slope: 0.5 });
  await context.matmul(x, x, { beta: 0, slope: undefined });
  const op = await context.compile(problem);
  const [a, b, out] = [0, 1, 2].map(() => allocate(context.device, 64));
  op.bind({ a: { buffer: a, shape: [1, 3] }, b, out });
  op.scratchBytes({ b });
  op.plan({ a: { ...x, shape: [1, 3] } });
  expect(take()).toEqual([]);
});

test("the console is told of each warning once, unless there is a handler", async () => {
  const print = vi.spyOn(console, "warn").mockImplementation(() => {});
  await context.matmul(x, x, { beta: 2 });
  expect(print).not.toHaveBeenCalled();
  onWarning();
  for (const _ of [1, 2]) await context.matmul(x, x, { beta: 2 });
  expect(print.mock.calls).toEqual([["wgemm: beta has no effect, as there is no addend"]]);
  print.mockRestore();
});

test("sizes in a form that is not read are named", async () => {
  const op = await context.compile(problem);
  for (const ask of ["plan", "explain", "scratchBytes"] as const) {
    op[ask]({ a: [1, 3] as never });
    op[ask]({ a: { dims: [1, 3] } as never });
    expect(take()).toEqual(naming("expected { shape: [1, 3] }", "a.dims has no effect"));
  }
});

test("an AbortController stands for its signal, and what is neither is named", async () => {
  const signal = new AbortController() as never as AbortSignal & AbortController;
  signal.abort();
  expect((await context.tune(problem, { seconds: 600, signal })).cancelled).toBe(true);
  expect(await context.sweep({ signal })).toMatchObject({ cancelled: true, rungs: [] });
  expect(take()).toEqual([]);
  await context.tune(problem, { seconds: 0, signal: true as never });
  expect(take()).toEqual(naming("options.signal"));
});

test("requestDevice passes a device's options on, and names those that it cannot meet", async () => {
  const { device } = await requestDevice({
    gpu,
    defaultLimits: true,
    label: "mine",
    requiredFeatures: ["timestamp-query", "time-travel"],
    requiredLimits: { maxComputeWorkgroupStorageSize: 32768, maxBindGroups: 2 ** 20, maxLuck: 7 },
    power: "low",
  } as never);
  expect([device.label, device.features.has("timestamp-query")]).toEqual(["mine", true]);
  expect(device.limits.maxComputeWorkgroupStorageSize).toBe(32768);
  expect(take()).toEqual(naming("options.power", "time-travel", "maxBindGroups", "maxLuck"));

  await createContext(device, { adapter: gpu.requestAdapter() as never });
  expect(take()).toEqual(naming("options.adapter is Promise"));
});

test("requestDevice reads its options at the call, and names those that are malformed", async () => {
  const { limits } = (await gpu.requestAdapter()) as GPUAdapter;
  const requiredFeatures = ["timestamp-query"];
  const plain = { gpu, defaultLimits: true };
  const pending = requestDevice({ ...plain, requiredFeatures, requiredLimits: limits } as never);
  requiredFeatures.pop();
  const { device } = await pending;
  expect(device.features.has("timestamp-query")).toBe(true);
  expect(device.limits.maxBufferSize).toBe(limits.maxBufferSize);
  expect(take()).toEqual([]);

  await requestDevice({
    ...plain,
    requiredFeatures: { "shader-f16": true },
    requiredLimits: { maxBindGroups: null },
  } as never);
  expect(take()).toEqual(naming("requiredFeatures", "maxBindGroups"));
});

test("a tuning entry with misspelt features is named, and kept", async () => {
  const own = await createContext(context.device);
  const tableOf = (...all: (string | undefined)[]) =>
    ({ version: 1, entries: all.map((features) => ({ features })) }) as never;
  own.addTuning(tableOf("16 KiB", "subgroups, 8 KiB", "f16, subgroups, matrices, 48 KiB"));
  expect(take()).toEqual([]);
  for (const features of ["f16, subgroup, 48 KiB", "f16,48 KiB", "48 KB", "f16", undefined]) {
    own.addTuning(tableOf("16 KiB", features));
    expect(take()).toEqual(naming(`entries[1].features is "${features ?? ""}"`));
  }
  expect(own.tuning.entries).toHaveLength(8);
  await createPlanner(problem, {}, {}, [], tableOf("48 KB"));
  expect(take()).toEqual(naming("entries[0].features"));
  expect(() => own.addTuning({ version: 1, entries: [{ feature: "" }] } as never)).toThrow(
    /has no field "feature"/,
  );
});
