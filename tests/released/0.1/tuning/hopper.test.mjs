// A table that 0.1's tuner wrote on an H100, taken as a user's own. It has subgroup matrices.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createPlanner, parseTuning } from "wgemm";
import { checkKernel } from "../common/expect.mjs";
import { readFixture } from "../common/fixtures.mjs";

const table = await parseTuning(readFixture("hopper.json"));
const h100 = {
  vendor: "nvidia",
  architecture: "hopper",
  description: "NVIDIA H100 80GB HBM3",
  implementation: "dawn",
  shaderF16: true,
  subgroups: true,
  subgroupMinSize: 32,
  subgroupMaxSize: 32,
  subgroupMatrix: true,
  matrixConfigs: [
    { input: "f16", result: "f16", m: 16, n: 16, k: 16 },
    { input: "f16", result: "f32", m: 16, n: 16, k: 16 },
  ],
  limits: {
    maxBufferSize: 2 ** 32,
    maxStorageBufferBindingSize: 2 ** 31 - 4,
    maxComputeWorkgroupStorageSize: 49152,
    maxComputeInvocationsPerWorkgroup: 1024,
    maxComputeWorkgroupSizeX: 1024,
  },
};

function matmul(dtype, [batch, m, n, k], transB = false) {
  const b = { dtype, shape: transB ? [batch, n, k] : [batch, k, n] };
  return { op: "matmul", a: { dtype, shape: [batch, m, k] }, b, transB };
}

function quantized([, m, n, k]) {
  const a = { dtype: "f16", shape: [m, k] };
  const quantization = { scales: { dtype: "f16", shape: [n, k / 32] } };
  return { op: "matmul", a, b: { dtype: "u8", shape: [n, k / 32, 16] }, quantization };
}

function conv2d(dtype, images, filter, attributes = {}) {
  const tensors = { a: { dtype, shape: images }, b: { dtype, shape: filter } };
  return {
    op: "conv2d",
    ...tensors,
    layout: "nhwc",
    padding: "same-upper",
    constantB: true,
    ...attributes,
  };
}

const odd = ([batch, m, n, k]) => [batch, m - 1, n - 1, k - 1];
const patches = (dtype, [, m, n, k]) =>
  conv2d(dtype, [m / 1024, 32, 32, k / 12], [n, 3, 3, k / 12]);

/** For each kind, a problem that falls in an entry's bucket of sizes. */
const problemOf = {
  "f32 along k, f32 along n, to f32": (sizes) => matmul("f32", sizes),
  "f16 along k, f16 along n, to f16": (sizes) => matmul("f16", sizes),
  "f32 along k, f32 along k, to f32": (sizes) => matmul("f32", sizes, true),
  "f16 along k, f16 along k, to f16": (sizes) => matmul("f16", sizes, true),
  "f32 along k unaligned, f32 along n unaligned, to f32": (sizes) => matmul("f32", odd(sizes)),
  "f16 along k unaligned, f16 along n unaligned, to f16": (sizes) => matmul("f16", odd(sizes)),
  "f16 along k, q4/32 with f16 scales, to f16": quantized,
  "f32 along k in patches of 3x3 every 1x1, f32 along n, to f32": (sizes) => patches("f32", sizes),
  "f16 along k in patches of 3x3 every 1x1, f16 along k, to f16": (sizes) => patches("f16", sizes),
  "f32 along k gathered in patches of 7x7 every 2x2, f32 along n, to f32": () =>
    conv2d("f32", [32, 224, 224, 3], [64, 7, 7, 3], { stride: [2, 2] }),
  "f16 along k gathered in patches of 3x3 every 1x1, f16 along k gathered, to f16": () =>
    conv2d("f16", [32, 112, 112, 96], [96, 3, 3, 1], { groups: 96 }),
};

async function checkEntry({ kind, sizes, kernel }, caps) {
  const options = { shippedTuning: false };
  const planner = await createPlanner(problemOf[kind](sizes), caps, options, [], table);
  checkKernel(planner.plan().run.kernel, kernel);
}

// A cost model may come to agree with some entries, but not with all.
const { entries } = JSON.parse(readFixture("hopper.json"));

test("an H100 uses every entry", async () => {
  assert.equal(table.entries.length, entries.length);
  for (const entry of entries) await checkEntry(entry, h100);
});

test("so does an H200", async () => {
  for (const entry of entries) await checkEntry(entry, { ...h100, description: "NVIDIA H200" });
});
