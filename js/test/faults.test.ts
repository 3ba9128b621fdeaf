import { execFileSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import {
  type CompileOptions,
  type Context,
  createContext,
  type Problem,
  requestDevice,
} from "wgemm";
import { allocate, download, submitPass, upload, validated } from "./corpus/gpu.ts";
import { failAllocation, plantMemoryErrors } from "./node/counts.ts";
import { lavapipe, onRealGpu, openContext, requestNamelessDevice } from "./node/dawn.ts";
import { integers, wgemmError } from "./node/suite.ts";

const gpu = lavapipe();
const x = integers(4, 4);
const problem: Problem = { op: "matmul", a: { shape: [4, 4] }, b: { shape: [4, 4] } };
const naive = { kernel: "naive" };
const lost = wgemmError("device-lost", /destroyed/);

test("a missing adapter and missing WebGPU say so", async () => {
  const empty = { requestAdapter: async () => null } as GPU;
  await expect(requestDevice({ gpu: empty })).rejects.toEqual(wgemmError("no-adapter", /adapter/));
  await expect(requestDevice()).rejects.toEqual(wgemmError("no-adapter", /navigator\.gpu/));
});

test("createContext refuses its arguments in the wrong places", async () => {
  const { device, adapter } = await requestDevice({ gpu });
  await expect(createContext(adapter as never)).rejects.toEqual(
    wgemmError("invalid-argument", /expected a GPUDevice/),
  );
  await expect(createContext(device, adapter as never)).rejects.toEqual(
    wgemmError("invalid-argument", /expected { adapter }/),
  );
});

test.each([
  ["a new compile", { ...problem, transA: true }],
  ["a cached compile", problem],
])("%s reports a device that has just been lost, and so does all else", async (_, next) => {
  const context = await openContext(gpu);
  const op = await context.compile(problem, naive);
  const [a, b, out] = [0, 1, 2].map(() => allocate(context.device, 64));
  context.device.destroy();
  await expect(context.compile(next, naive)).rejects.toEqual(lost);
  await expect(context.matmul(x, x, naive)).rejects.toEqual(lost);
  expect(() => op.bind({ a, b, out })).toThrow(lost);
});

test("a device that is lost during a compile is reported", async () => {
  const context = await openContext(gpu);
  const pending = context.compile(problem, naive);
  context.device.destroy();
  await expect(pending).rejects.toEqual(lost);
});

test("a device that is lost during the read-back is reported", async () => {
  const context = await openContext(gpu);
  const { device } = context;
  const createBuffer = device.createBuffer.bind(device);
  vi.spyOn(device, "createBuffer").mockImplementation((descriptor) => {
    const buffer = createBuffer(descriptor);
    const mapAsync = buffer.mapAsync.bind(buffer);
    buffer.mapAsync = (mode) => {
      const mapping = mapAsync(mode);
      device.destroy();
      return mapping;
    };
    return buffer;
  });
  await expect(context.matmul(x, x, naive)).rejects.toEqual(lost);
});

test("a failed allocation is reported, and the next call works", async () => {
  const context = await openContext(gpu);
  const { device } = context;
  const expected = await context.matmul(x, x, naive);

  // WebGPU tells of most failures through an error scope, and of a mapped one by throwing.
  const [push, pop] = [device.pushErrorScope.bind(device), device.popErrorScope.bind(device)];
  const filters: GPUErrorFilter[] = [];
  vi.spyOn(device, "pushErrorScope").mockImplementation((filter) => {
    filters.push(filter);
    return push(filter);
  });
  vi.spyOn(device, "popErrorScope").mockImplementation(() => {
    const fails = filters.pop() === "out-of-memory";
    return pop().then((error) => (fails ? { message: "the heap is full" } : error));
  });
  await expect(context.matmul(x, x, naive)).rejects.toEqual(
    wgemmError("out-of-memory", /the heap is full/),
  );
  await expect(context.compile(problem, naive)).rejects.toEqual(
    wgemmError("out-of-memory", /the heap is full/),
  );
  vi.restoreAllMocks();

  const createBuffer = device.createBuffer.bind(device);
  vi.spyOn(device, "createBuffer").mockImplementation((descriptor) => {
    if (descriptor.mappedAtCreation) throw new RangeError("cannot map");
    return createBuffer(descriptor);
  });
  await expect(context.matmul(x, x, naive)).rejects.toEqual(
    wgemmError("out-of-memory", /64 bytes of a/),
  );
  vi.restoreAllMocks();

  expect(await validated(device, () => context.matmul(x, x, naive))).toEqual(expected);
  expect((await context.compile(problem, naive)).explain()[0].chosen).toBe(true);
});

const varying: Problem = { ...problem, a: { shape: [{ upTo: 4 }, 4] }, constantB: true };
const heads = integers(1, 1, 2, 4);
const square = { dtype: "f16", shape: [16, 16] } as const;
/** The stages of one dispatch that a page of parameters holds. */
const PAGE = 16_384;
const full = wgemmError("out-of-memory", /the heap is full/);

/** A context with a tuning table, which no fault may change. */
async function calibratedContext(): Promise<Context> {
  const { device, adapter } = await requestNamelessDevice(gpu);
  const context = await createContext(device, { adapter });
  const calibration = { adapter: "unknown", implementation: "dawn", bytesPerSecond: 1e11 };
  context.addTuning({ version: 1, entries: [], calibrations: [calibration as never] });
  return context;
}

/** Each makes a buffer. */
const waitingCalls: [string, (context: Context) => Promise<unknown>][] = [
  ["attention", (context) => context.attention(heads, heads, heads)],
  ["conv1d", (context) => context.conv1d(integers(1, 1, 4), integers(1, 1, 2), naive)],
  ["convTranspose", (context) => context.convTranspose(heads, heads, naive)],
  ["calibrate", (context) => context.calibrate()],
  [
    "the check of matrices",
    (context) =>
      context.compileAll([{ op: "matmul", a: square, b: square }], { kernel: "subgroup_matrix" }),
  ],
];

test.each(waitingCalls)(
  "%s reports a lack of memory and a lost device, and keeps the tuning table",
  async (name, call) => {
    const context = await calibratedContext();
    const { tuning, device } = context;
    // Calibration's first buffers are its stopwatch's.
    const isChosen = ({ label = "" }) => name !== "calibrate" || label.endsWith("probe");
    failAllocation(device, isChosen);
    await expect(call(context)).rejects.toEqual(full);

    vi.spyOn(device, "createBuffer").mockImplementationOnce((descriptor) => {
      device.destroy();
      return device.createBuffer(descriptor);
    });
    await expect(call(context)).rejects.toEqual(lost);
    expect(context.tuning).toEqual(tuning);
  },
);

test("a lost device fails a lazy compile's wait, and every call of an engine's loop", async () => {
  const context = await openContext(gpu);
  const { device } = context;
  const op = await context.compile(varying, naive);
  const [a, b, out] = [0, 1, 2].map(() => allocate(device, 64));
  const pass = device.createCommandEncoder().beginComputePass();
  const operands = { a: { buffer: a, shape: [4, 4] }, b: op.pack(pass, b), out };
  const bound = op.bindResizable(operands);
  const lazy = await context.compile(varying, { kernel: "naive:split=2", lazy: true });
  const { ready } = context.compileSync(problem, naive);
  device.destroy();
  await expect(ready).rejects.toEqual(lost);
  await expect(context.compileAll([varying], naive)).rejects.toEqual(lost);
  expect(() => lazy.bindResizable(operands)).toThrow(lost);
  expect(() => op.pack(pass, b)).toThrow(lost);
  expect(() => bound.resize({ a: { shape: [2, 4] } })).toThrow(lost);
  expect(bound.outShape).toEqual([4, 4]);
});

test.each(["packed weights", "scratch", "parameters"])(
  "the caller's scope hears that the %s found no memory, and a second try works",
  async (name) => {
    const context = await openContext(gpu);
    const { device } = context;
    const op = await context.compile(varying, { kernel: "naive:split=2" });
    const identity = Float32Array.from({ length: 16 }, (_, i) => Number(i % 5 === 0));
    const [a, b, out] = [upload(device, x.data), upload(device, identity), allocate(device, 64)];
    const run = () =>
      submitPass(device, (pass) => {
        op.bindResizable({ a: { buffer: a, shape: [4, 4] }, b: op.pack(pass, b), out }).encode(
          pass,
        );
      });
    // The parameters that pack makes for itself are few.
    const isChosen = ({ label = "", size = 0 }) =>
      label.endsWith(name) && (name !== "parameters" || size > 1e6);
    failAllocation(device, isChosen);
    device.pushErrorScope("out-of-memory");
    await expect(validated(device, async () => run())).rejects.toThrow(/WebGPU refused/);
    expect((await device.popErrorScope())?.message).toBe("the heap is full");

    await validated(device, async () => run());
    expect(new Float32Array(await download(device, out))).toEqual(x.data);
  },
);

/** Sums K ones, so the result tells which K ran. Its long sums get split-K, and so more shaders. */
async function summing(context: Context, options: CompileOptions) {
  const { device } = context;
  const line = { shape: [{ upTo: 2 * PAGE }] };
  const op = await context.compile({ op: "matmul", a: line, b: line }, options);
  const input = { buffer: upload(device, new Float32Array(2 * PAGE).fill(1)), shape: [1] };
  const out = allocate(device, 4);
  const bound = op.bindResizable({ a: input, b: input, out });
  const resize = (k: number) => bound.resize({ a: { shape: [k] }, b: { shape: [k] } });
  const sum = async () => {
    await validated(device, async () => submitPass(device, (pass) => bound.encode(pass)));
    return new Float32Array(await download(device, out))[0];
  };
  return { op, resize, sum };
}

test("the caller's scope hears that a resize found no memory, and a second try works", async () => {
  const context = await calibratedContext();
  const { device, tuning } = context;
  const options = { kernel: "naive:split=0" };
  const [resized, bystander] = [await summing(context, options), await summing(context, options)];
  // Only a new page of parameters takes memory, so the sizes fill the first.
  for (let k = 2; k <= PAGE; k++) resized.resize(k);

  failAllocation(device, ({ label = "" }) => label.endsWith("parameters"));
  device.pushErrorScope("out-of-memory");
  await expect(validated(device, async () => resized.resize(PAGE + 1))).rejects.toThrow(/refused/);
  expect((await device.popErrorScope())?.message).toBe("the heap is full");
  expect(await bystander.sum()).toBe(1);

  resized.resize(PAGE + 1);
  expect(await resized.sum()).toBe(PAGE + 1);
  expect(context.tuning).toEqual(tuning);
});

test("a lazy compile that finds no memory keeps its first kernel, and a second try works", async () => {
  const context = await calibratedContext();
  const { device, tuning } = context;
  const options = { kernel: "naive", lazy: true, label: "dot" };
  await summing(context, { kernel: "naive", maxShaders: 1 });

  const create = device.createShaderModule.bind(device);
  const report = plantMemoryErrors(device);
  const starved = vi.spyOn(device, "createShaderModule").mockImplementation((descriptor) => {
    report();
    return create(descriptor);
  });
  // The first shader fails well before the others, and the second try must not inherit theirs.
  const compile = device.createComputePipelineAsync.bind(device);
  vi.spyOn(device, "createComputePipelineAsync").mockImplementation(async (descriptor) => {
    const delay = starved.mock.calls.length > 1 ? 300 : 0;
    return (await Promise.all([compile(descriptor), setTimeout(delay)]))[0];
  });
  const { op, sum } = await summing(context, options);
  await expect(op.ready).rejects.toEqual(wgemmError("out-of-memory", /^dot: the heap is full/));
  expect(starved.mock.calls.length).toBeGreaterThan(1);
  vi.restoreAllMocks();

  const again = await summing(context, options);
  await again.op.ready;
  expect(await sum()).toBe(1);
  expect(again.op.planner.shaders.length).toBeGreaterThan(op.planner.shaders.length);
  expect(context.tuning).toEqual(tuning);
});

test("a second try works after the check of matrices found no memory", async () => {
  const context = await openContext(gpu);
  const { device } = context;
  const create = device.createShaderModule.bind(device);
  const report = plantMemoryErrors(device);
  vi.spyOn(device, "createShaderModule").mockImplementation((descriptor) => {
    report();
    return create(descriptor);
  });
  // The check fails well before the operation's own shader.
  const compile = device.createComputePipelineAsync.bind(device);
  vi.spyOn(device, "createComputePipelineAsync").mockImplementation(async (descriptor) => {
    const pipeline = await compile(descriptor);
    await setTimeout(descriptor.label?.startsWith("own") ? 3000 : 0);
    return pipeline;
  });
  const halves = { dtype: "f16" as const, shape: [16, 16] };
  const attempt = () =>
    context.compile(
      { op: "matmul", a: halves, b: halves },
      { kernel: "subgroup_matrix", label: "own" },
    );
  await expect(attempt()).rejects.toEqual(wgemmError("out-of-memory", /the heap is full/));
  vi.restoreAllMocks();
  expect((await attempt()).plan().run.kernel).toMatch(/^subgroup_matrix/);
});

test("an output that no buffer can hold names the limit", async () => {
  const context = await openContext(gpu, "default");
  await expect(context.matmul(integers(9000, 1), integers(1, 9000), naive)).rejects.toEqual(
    wgemmError("limit-exceeded", /maxBufferSize/),
  );
});

test("the caller's error scopes and handler see the caller's errors, and only those", async () => {
  const context = await openContext(gpu);
  const { device } = context;
  const handler = vi.fn();
  device.onuncapturederror = handler;

  device.pushErrorScope("validation");
  device.pushErrorScope("validation");
  const pending = context.matmul(x, x, naive);
  device.createBuffer({ label: "the caller's mistake", size: 4, usage: 0 });
  expect((await device.popErrorScope())?.message).toContain("the caller's mistake");
  expect((await pending).shape).toEqual([4, 4]);
  expect(await device.popErrorScope()).toBeNull();

  await expect(device.popErrorScope()).rejects.toThrow();
  expect(device.onuncapturederror).toBe(handler);
  expect(handler).not.toHaveBeenCalled();
});

// A GPU has memory of its own.
test.skipIf(onRealGpu)("an upload that the host has no room for is refused", () => {
  const program = `${import.meta.dirname}/node/short_of_memory.ts`;
  expect(execFileSync(process.execPath, [program], { encoding: "utf8" })).toBe("out-of-memory\n");
});
