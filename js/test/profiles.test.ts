// Plans for devices that the tests cannot run on. Dawn's null backend judges their shaders.
import { describe, expect, test } from "vitest";
import { create } from "webgpu";
import {
  type AnyProblem,
  createPlanner,
  type DeviceCaps,
  type Limits,
  type MatrixConfig,
  type Plan,
  type Problem,
  requestDevice,
  type Shader,
  upTo,
} from "wgemm";
import { validated } from "./corpus/gpu.ts";
import { toggles } from "./node/dawn.ts";
import { ATTENTION_CASES_A_ROUND, attentionCases } from "./property/attention.ts";
import { CASES_A_ROUND, propertyCases } from "./property/cases.ts";

const defaults: Limits = {
  maxBufferSize: 256 << 20,
  maxStorageBufferBindingSize: 128 << 20,
  maxStorageBuffersPerShaderStage: 8,
  minStorageBufferOffsetAlignment: 256,
  minUniformBufferOffsetAlignment: 256,
  maxComputeWorkgroupStorageSize: 16 << 10,
  maxComputeInvocationsPerWorkgroup: 256,
  maxComputeWorkgroupSizeX: 256,
  maxComputeWorkgroupsPerDimension: 65535,
};

function profile(vendor: string, subgroups: number[], kib: number, matrixConfigs: MatrixConfig[]) {
  const hasMatrices = matrixConfigs.length > 0;
  return {
    vendor,
    shaderF16: hasMatrices,
    subgroups: true,
    subgroupMinSize: subgroups[0],
    subgroupMaxSize: subgroups[1],
    subgroupSizeControl: subgroups[0] !== subgroups[1],
    subgroupMatrix: hasMatrices,
    matrixConfigs,
    limits: {
      maxComputeWorkgroupStorageSize: kib << 10,
      maxComputeInvocationsPerWorkgroup: 1024,
      maxComputeWorkgroupSizeX: 1024,
    },
  } satisfies DeviceCaps;
}

const f16Matrices = (m: number, n: number, k: number) =>
  (["f16", "f32"] as const).map((result): MatrixConfig => ({ input: "f16", result, m, n, k }));
const appleMatrices = (["f16", "f32"] as const).map(
  (type): MatrixConfig => ({ input: type, result: type, m: 8, n: 8, k: 8 }),
);
const profiles: Record<string, DeviceCaps> = {
  Apple: profile("apple", [32, 32], 32, appleMatrices),
  Intel: profile("intel", [16, 32], 32, f16Matrices(8, 16, 16)),
  AMD: profile("amd", [32, 64], 64, f16Matrices(16, 16, 16)),
  Adreno: profile("qualcomm", [64, 64], 32, []),
  "bare defaults": {},
};

const f16 = (...shape: Problem["a"]["shape"]) => ({ dtype: "f16", shape }) as const;
const square: Problem = { op: "matmul", a: f16(4096, 4096), b: f16(4096, 4096) };
const cache = f16(1, 8, upTo(32768), 128);
const problems: AnyProblem[] = [
  square,
  { op: "matmul", a: { shape: [6, 1370, 64] }, b: { shape: [6, 64, 1370] } },
  { op: "matmul", a: { shape: [5800, 1] }, b: { shape: [1, 5800] } },
  { op: "matmul", a: { shape: [70000, 2, 2] }, b: { shape: [70000, 2, 2] } },
  { op: "matmul", a: f16(upTo(4096), 4097), b: f16(4097, 28671), constantB: true },
  {
    op: "matmul",
    a: f16(upTo(4096), 4096),
    b: { dtype: "u8", shape: [4096, 128, 16] },
    quantization: { scales: f16(4096, 128) },
  },
  { op: "conv2d", a: f16(32, 56, 56, 64), b: f16(64, 3, 3, 64), layout: "nhwc" },
  { op: "conv2d", a: { shape: [1, 96, 112, 112] }, b: { shape: [96, 1, 3, 3] }, groups: 96 },
  ...propertyCases(0, CASES_A_ROUND).map(({ problem }) => problem),
  { op: "attention", q: f16(1, 32, upTo(4096), 128), k: cache, v: cache, causal: true },
  ...attentionCases(0, 2 * ATTENTION_CASES_A_ROUND).map(({ problem }) => problem),
];

const { device } = await requestDevice({ gpu: create([toggles, "backend=null"]) });

/** The null device has WebGPU's default limits, and says by how much a shader passes them. */
async function checkWorkgroup(module: GPUShaderModule, limits: Limits): Promise<void> {
  try {
    await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  } catch (error) {
    const pattern = /workgroup storage \((\d+) bytes\)|workgroup_size\((\d+), 1, 1\)/;
    const found = pattern.exec((error as Error).message);
    if (!found) throw error;
    expect(Number(found[1] ?? 0)).toBeLessThanOrEqual(limits.maxComputeWorkgroupStorageSize);
    expect(Number(found[2] ?? 0)).toBeLessThanOrEqual(limits.maxComputeInvocationsPerWorkgroup);
  }
}

async function checkShader({ source, bindings }: Shader, caps: DeviceCaps, limits: Limits) {
  const enabled = [...source.matchAll(/^enable (.*);/gm)].flatMap((line) => line[1].split(/, */));
  const offered = Object.entries({
    f16: caps.shaderF16,
    subgroups: caps.subgroups,
    subgroup_size_control: caps.subgroupSizeControl,
    chromium_experimental_subgroup_matrix: caps.subgroupMatrix,
  }).flatMap(([name, has]) => (has ? [name] : []));
  expect(offered).toEqual(expect.arrayContaining(enabled));

  const storage = bindings.filter((access) => access !== "uniform");
  expect(storage.length).toBeLessThanOrEqual(limits.maxStorageBuffersPerShaderStage);
  const module = await validated(device, async () => device.createShaderModule({ code: source }));
  await checkWorkgroup(module, limits);
}

function checkDispatches({ pack, run }: Plan, limits: Limits): void {
  for (const { workgroups, bindings } of [...pack.dispatches, ...run.dispatches]) {
    expect(workgroups).toBeLessThanOrEqual(limits.maxComputeWorkgroupsPerDimension);
    for (const { offset, size } of bindings) {
      expect(size).toBeLessThanOrEqual(limits.maxStorageBufferBindingSize);
      expect(offset % limits.minStorageBufferOffsetAlignment).toBe(0);
      expect(offset + size).toBeLessThanOrEqual(limits.maxBufferSize);
    }
  }
}

describe.each(Object.entries(profiles))("%s", (_, caps) => {
  const limits = { ...defaults, ...caps.limits };

  test.each(problems)("problem %# keeps within the device's means", async (problem) => {
    const planner = await createPlanner(problem, caps);
    expect(planner.shaders.length).toBeLessThanOrEqual(12);
    checkDispatches(planner.plan(), limits);
    for (const shader of planner.shaders) await checkShader(shader, caps, limits);
  });

  test("a large f16 product takes the matrices that there are, with f32 sums", async () => {
    const { run, shaders } = (await createPlanner(square, caps)).plan();
    expect(run.kernel).toMatch(caps.subgroupMatrix ? /^subgroup_matrix/ : /^tiled/);
    expect(shaders[run.dispatches[0].shader].source).toMatch(/^alias Sum = f32;/m);
  });

  test("a large f32 product stays off f16 matrices", async () => {
    const f32 = { shape: [4096, 4096] };
    const { run } = (await createPlanner({ op: "matmul", a: f32, b: f32 }, caps)).plan();
    expect(run.kernel).toMatch(/^tiled|bits=32x32/);
  });
});
