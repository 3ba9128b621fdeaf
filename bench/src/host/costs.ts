// What the JavaScript runtime costs on the host. host/host_cost.cpp measures the same in C++.
import {
  type Context,
  createContext,
  createPlanner,
  type DeviceCaps,
  type Op,
  type Problem,
  requestDevice,
} from "wgemm";
import { createGpu } from "../engines/dawn.ts";
import { median } from "../engines/wall_clock.ts";
import { conversionCosts } from "./conversions.ts";
import { growthOf } from "./growth.ts";

export interface HostCases {
  /** The device that planning is timed for: a large GPU has the most kernels to choose from. */
  caps: DeviceCaps;
  problems: Record<string, Problem>;
}

/** Median seconds. A bare figure is for the WebGPU calls alone, and the binds' are beyond those. */
export type Costs = Record<
  "plan" | "compileAgain" | "bind" | "bindAgain" | "bindBare" | "resize" | "encode" | "encodeBare",
  number
>;

export interface HostCosts {
  runtime: string;
  adapter: string;
  problems: Record<string, Costs>;
  /** By the kind of work: the bytes by which the process grows in each of three runs of it. */
  growth: Record<string, number[]>;
  /** Seconds a value, by the function's name. */
  conversions: Record<string, number>;
}

const MIN_ROUNDS = 6;
const MAX_ROUNDS = 2000;
const SECONDS = 1;
const ENCODES_IN_PASS = 100;
const AMPLE_SCRATCH = 64 << 20;
const STORAGE = 128;

const now = () => performance.now() / 1000;

/** V8 optimizes JavaScript and WebAssembly only once they have run for a while. */
const warmMedian = (samples: number[]) => median(samples.slice(samples.length >> 1));

async function medianOf(sample: (round: number) => number | Promise<number>): Promise<number> {
  const samples: number[] = [];
  const end = now() + SECONDS;
  while (samples.length < (now() < end ? MAX_ROUNDS : MIN_ROUNDS))
    samples.push(await sample(samples.length));
  return warmMedian(samples);
}

async function secondsOf(work: () => unknown): Promise<number> {
  const start = now();
  await work();
  return now() - start;
}

/**
 * Makes buffers for the largest size. In each round a has another offset, and another size on its
 * first axis if that varies, so that no cache has met it.
 */
function operandsOf(device: GPUDevice, op: Op, problem: Problem) {
  const { bufferBytes } = op.plan();
  const allocate = (size = 0) => device.createBuffer({ size, usage: STORAGE });
  const a = allocate(bufferBytes.a + 256 * MAX_ROUNDS);
  const [b, out] = [allocate(bufferBytes.b), allocate(bufferBytes.out)];
  const scales = bufferBytes.scales ? allocate(bufferBytes.scales) : undefined;
  const scratch = allocate(AMPLE_SCRATCH);
  return (round: number) => {
    const shape = problem.a.shape.map((dim) =>
      typeof dim === "number" ? dim : 1 + (round % dim.upTo),
    );
    return { a: { buffer: a, offset: 256 * round, shape }, b, scales, out, scratch };
  };
}

/** Counts the time that is spent inside the calls that binding needs. */
function watchCalls(device: GPUDevice): { seconds: number } {
  const spent = { seconds: 0 };
  const watched = [
    [device, "createBuffer"],
    [device, "createBindGroup"],
    [device.queue, "writeBuffer"],
  ] as const;
  for (const [owner, name] of watched) {
    const call = Reflect.get(owner, name);
    Reflect.set(owner, name, (...args: unknown[]) => {
      const start = now();
      const result = Reflect.apply(call, owner, args);
      spent.seconds += now() - start;
      return result;
    });
  }
  return spent;
}

/** Into a pass that is never submitted. */
function secondsToEncode(device: GPUDevice, encode: (pass: GPUComputePassEncoder) => void) {
  return medianOf(() => {
    const pass = device.createCommandEncoder().beginComputePass();
    const start = now();
    for (let i = 0; i < ENCODES_IN_PASS; ++i) encode(pass);
    const seconds = now() - start;
    pass.end();
    return seconds / ENCODES_IN_PASS;
  });
}

/** The calls that `encode` makes, with no library around them. */
function bareCallsOf(encode: (pass: GPUComputePassEncoder) => void) {
  const pipelines: GPUComputePipeline[] = [];
  const groups: GPUBindGroup[] = [];
  const offsets: number[][] = [];
  const workgroups: number[] = [];
  encode({
    setPipeline: (pipeline: GPUComputePipeline) => pipelines.push(pipeline),
    setBindGroup: (_: number, group: GPUBindGroup, dynamic: number[]) => {
      groups.push(group);
      offsets.push(dynamic);
    },
    dispatchWorkgroups: (count: number) => workgroups.push(count),
  } as unknown as GPUComputePassEncoder);
  return (pass: GPUComputePassEncoder) => {
    for (let i = 0; i < pipelines.length; ++i) {
      pass.setPipeline(pipelines[i] as GPUComputePipeline);
      pass.setBindGroup(0, groups[i], offsets[i] as number[]);
      pass.dispatchWorkgroups(workgroups[i] as number);
    }
  };
}

async function costsOf(
  context: Context,
  problem: Problem,
  caps: DeviceCaps,
  spent: { seconds: number },
): Promise<Costs> {
  const { device } = context;
  const op = await context.compile(problem);
  const operandsAt = operandsOf(device, op, problem);
  const insideCalls: number[] = [];
  const bindEachRound = () =>
    medianOf((round) => {
      const operands = operandsAt(round);
      spent.seconds = 0;
      const start = now();
      const bound = op.bind(operands);
      const seconds = now() - start;
      insideCalls.push(spent.seconds);
      device.queue.submit([]);
      bound.destroy();
      return seconds - spent.seconds;
    });
  const bind = await bindEachRound();
  const bindBare = warmMedian(insideCalls);
  const bindAgain = await bindEachRound();
  const resizable = op.bindResizable(operandsAt(0));
  const resize = await medianOf((round) => {
    const sizes = { a: { shape: operandsAt(round).a.shape } };
    const start = now();
    resizable.resize(sizes);
    return now() - start;
  });
  const bound = op.bind(operandsAt(0));
  const encode = (pass: GPUComputePassEncoder) => bound.encode(pass);
  return {
    plan: await medianOf(() => secondsOf(() => createPlanner(problem, caps))),
    compileAgain: await medianOf(() => secondsOf(() => context.compile(problem))),
    bind,
    bindAgain,
    bindBare,
    resize,
    encode: await secondsToEncode(device, encode),
    encodeBare: await secondsToEncode(device, bareCallsOf(encode)),
  };
}

export async function measureHostCosts({ caps, problems }: HostCases): Promise<HostCosts> {
  const { device, adapter } = await requestDevice({ gpu: createGpu() });
  const context = await createContext(device, { adapter });
  const conversions = conversionCosts();
  const growth = await growthOf(context);
  const spent = watchCalls(device);
  const costs: HostCosts["problems"] = {};
  for (const [title, problem] of Object.entries(problems)) {
    costs[title] = await costsOf(context, problem, caps, spent);
  }
  device.destroy();
  const runtime = "JavaScript on dawn";
  return { runtime, adapter: adapter.info.device, problems: costs, growth, conversions };
}
