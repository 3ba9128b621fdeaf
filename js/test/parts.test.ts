// Weights in several buffers. tests/core/parts_test.cpp has the planner's side.
import { expect, onTestFinished, test } from "vitest";
import {
  type BoundOp,
  createContext,
  createPlanner,
  type HostTensor,
  type Matmul,
  type Operands,
  quantize,
  recommendedRequest,
  toF16,
  upTo,
  verify,
} from "wgemm";
import { uniform } from "./corpus/fill.ts";
import { allocate, download, submitPass, Usage, upload, validated } from "./corpus/gpu.ts";
import { lavapipe } from "./node/dawn.ts";
import { asF16, integers, wgemmError } from "./node/suite.ts";

const adapter = (await lavapipe().requestAdapter()) as GPUAdapter;
const request = recommendedRequest(adapter);
const device = await adapter.requestDevice(request);
const context = await createContext(device, { adapter });

const [M, N, K] = [5, 70, 64];
const a = asF16(integers(M, K));
const bias = integers(N);

interface Weights {
  settings: Pick<Matmul, "b" | "transB" | "blockFormat" | "quantization">;
  tensors: Operands<HostTensor> & { b: HostTensor };
}

const dense: Weights = {
  settings: { b: { dtype: "f16", shape: [N, K] }, transB: true },
  tensors: { b: asF16(integers(N, K)) },
};

/** A block of Q4_0 is an f16 scale and then 16 bytes of codes. */
function blocks(): Weights {
  const next = uniform(1);
  const words = Uint16Array.from({ length: (N * K * 9) / 32 }, (_, index) =>
    index % 9 === 0 ? toF16([next() - 0.5])[0] : 65536 * next(),
  );
  const b = { data: new Uint8Array(words.buffer), shape: [N, (K / 32) * 18] };
  return { settings: { b: { dtype: "u8", shape: b.shape }, blockFormat: "Q4_0" }, tensors: { b } };
}

async function codes(): Promise<Weights> {
  const { b, quantization } = await quantize(asF16(integers(K, N)));
  const { scales } = quantization;
  return {
    settings: {
      b: { dtype: "u8", shape: b.shape },
      quantization: { scales: { dtype: "f16", shape: scales.shape } },
    },
    tensors: { b, scales },
  };
}

/** Each part has poison around it, and every other one an offset. */
function uploadParts({ data }: HostTensor, rows: number) {
  const bytes = new Uint8Array(data.buffer);
  const partBytes = (bytes.length / N) * rows;
  return Array.from({ length: Math.ceil(N / rows) }, (_, index) => {
    const offset = 256 * (index % 2);
    const padded = new Uint8Array(partBytes + 512).fill(0xff);
    padded.set(bytes.subarray(index * partBytes, (index + 1) * partBytes), offset);
    const buffer = upload(device, padded);
    return offset ? { buffer, offset } : buffer;
  });
}

function prepare({ settings, tensors }: Weights, rowsPerBuffer: number) {
  const problem: Matmul = {
    op: "matmul",
    a: { dtype: "f16", shape: [upTo(M), K] },
    ...settings,
    epilogue: { bias: { shape: [N] } },
    out: { dtype: "f32" },
    rowsPerBuffer,
  };
  const operands = {
    a: { buffer: upload(device, a.data), shape: a.shape },
    b: uploadParts(tensors.b, rowsPerBuffer),
    scales: tensors.scales && upload(device, tensors.scales.data),
    bias: upload(device, bias.data),
    out: allocate(device, 4 * M * N),
  };
  const expectRight = async (bound: BoundOp, m = M) => {
    device.queue.writeBuffer(operands.out, 0, new Float32Array(M * N).fill(Number.NaN));
    await validated(device, async () => submitPass(device, (pass) => bound.encode(pass)));
    const data = new Float32Array(await download(device, operands.out), 0, m * N);
    const rows = { data: a.data.subarray(0, m * K), shape: [m, K] };
    const all = { ...tensors, a: rows, bias, out: { data, shape: [m, N] } };
    expect(await verify(problem, all)).toMatchObject({ passed: true, checked: m * N });
  };
  return { problem, operands, expectRight };
}

const kinds = { f16: dense, Q4_0: blocks(), MatMulNBits: await codes() };
const oneShader = { maxShaders: 1 };

test.each(Object.entries(kinds))("%s is right with a shorter last buffer", async (_, weights) => {
  const { problem, operands, expectRight } = prepare(weights, 27);
  await expectRight((await context.compile(problem, oneShader)).bind(operands));
});

test("subgroup matrices read parts, and realign only a", async () => {
  const { problem, operands, expectRight } = prepare(dense, 27);
  const misaligned = {
    ...problem,
    a: { ...problem.a, alignment: 2 },
    b: { ...problem.b, alignment: 2 },
  };
  const kernel = "subgroup_matrix:tile=32x32x16,subgroups=2x2,realign=1";
  const bound = (await context.compile(misaligned, { kernel })).bind(operands);
  expect(bound.dispatchCount).toBe(1 + 3);
  await expectRight(bound);
});

test("a part that is larger than a binding is cut further", async () => {
  // A device cannot be asked for less than the default, but the planner can be told less.
  const limits = { ...request.requiredLimits, maxStorageBufferBindingSize: 2048 };
  Object.defineProperty(device, "limits", { value: limits, configurable: true });
  const small = await createContext(device, { adapter });
  Reflect.deleteProperty(device, "limits");
  const { problem, operands, expectRight } = prepare(dense, 27);
  const bound = (await small.compile(problem, oneShader)).bind(operands);
  expect(bound.dispatchCount).toBeGreaterThan(3);
  await expectRight(bound);
});

test("many parts stay bound when M changes, on the context's scratch", async () => {
  const { problem, operands, expectRight } = prepare(dense, 2);
  const op = await context.compile(problem, { kernel: "naive:split=2", ...oneShader });
  expect(op.scratchBytes(operands)).toBeGreaterThan(0);
  const bound = op.bindResizable(operands);
  for (const m of [1, M, 3]) {
    bound.resize({ a: { shape: [m, K] } });
    await expectRight(bound, m);
  }
  const resize = (b: object) => bound.resize({ a: operands.a, b });
  expect(resize(operands.b)).toEqual([M, N]);
  expect(() => resize(operands.b.toReversed())).toThrow(
    wgemmError("invalid-argument", /the buffers that are bound/),
  );
});

test("a wrong list names the buffer", async () => {
  const { problem, operands } = prepare(dense, 27);
  const op = await context.compile(problem, oneShader);
  const [first, second] = operands.b;
  const wrong: [object, RegExp][] = [
    [{ b: [first, second] }, /b is a list of 2; expected a list of 3/],
    [{ b: first }, /b is one buffer; expected a list of 3/],
    [{ b: [first, second, allocate(device, 16)] }, /b\[2\].buffer has 16 bytes/],
    [{ b: [first, allocate(device, 4096, Usage.UNIFORM), first] }, /b\[1\].buffer lacks STORAGE/],
    [{ b: [first, undefined, first] }, /b\[1\] is undefined; expected a GPUBuffer/],
    [{ b: [first, { buffer: first, ofset: 256 }, first] }, /b\[1\] has no field "ofset"/],
    [{ bias: [operands.bias] }, /bias is Array; expected a GPUBuffer/],
  ];
  for (const [change, message] of wrong) {
    expect(() => op.bind({ ...operands, ...change })).toThrow(
      wgemmError("invalid-argument", message),
    );
  }
  const plain = await context.compile({ ...problem, rowsPerBuffer: 0 }, oneShader);
  expect(() => plain.bind(operands)).toThrow(
    wgemmError("invalid-argument", /has no rowsPerBuffer/),
  );
});

test("a vocabulary's plan names its parts, as JSON and as flat numbers", async () => {
  const planner = await createPlanner({
    op: "matmul",
    a: { dtype: "f16", shape: [1, 2048] },
    b: { dtype: "f16", shape: [128256, 2048] },
    transB: true,
    rowsPerBuffer: 65536,
  });
  const { version, partBytes = [], bufferBytes, run } = planner.plan();
  expect([version, bufferBytes.b, partBytes]).toEqual([2, 0, [65536 * 4096, 62720 * 4096]]);
  const stage = planner.run({
    a: { buffer: 1, bufferBytes: bufferBytes.a },
    b: { parts: partBytes.map((bytes, index) => ({ buffer: 3 + index, bufferBytes: bytes })) },
    out: { buffer: 2, bufferBytes: bufferBytes.out },
  });
  expect(stage).toEqual(run);
});

test("measure verifies the product on real parts", async () => {
  const { problem } = prepare(kinds.Q4_0, 27);
  const measured = await context.measure(problem, { seconds: 0, copies: 2, ...oneShader });
  expect(measured).toMatchObject({ verification: { passed: true }, flops: 2 * M * N * K });
});

test("one call splits weights that no buffer holds", async () => {
  const limits = { ...request.requiredLimits, maxBufferSize: 4096 };
  Object.defineProperty(device, "limits", { value: limits, configurable: true });
  onTestFinished(() => void Reflect.deleteProperty(device, "limits"));
  const small = await createContext(device, { adapter });
  const { b } = dense.tensors;
  const out = await small.matmul(a, b, { transB: true });
  expect(await verify({ op: "matmul", transB: true }, { a, b, out })).toMatchObject({ inexact: 0 });
});
