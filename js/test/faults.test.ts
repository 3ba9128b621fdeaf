import { execFileSync } from "node:child_process";
import { expect, test, vi } from "vitest";
import { createContext, type Problem, requestDevice } from "wgemm";
import { allocate, validated } from "./corpus/gpu.ts";
import { lavapipe, onRealGpu, openContext } from "./node/dawn.ts";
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
