// Compile, bind and encode, on the caller's own device, buffers and pass.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  type BoundOp,
  type BufferView,
  createContext,
  type Op,
  type Operand,
  type Operands,
  type PackedWeights,
  recommendedRequest,
  requestDevice,
  upTo,
} from "wgemm";
import { failure, gpu, same } from "./setup.mjs";

const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [1, 4, 8, 128];

const adapter = await gpu.requestAdapter();
assert.ok(adapter);
const request = recommendedRequest(adapter);
const device = await adapter.requestDevice(request);
after(() => device.destroy());
const context = await createContext(device);

function upload(values: number[]): GPUBuffer {
  const buffer = device.createBuffer({
    size: 4 * values.length,
    usage: STORAGE | COPY_SRC | COPY_DST,
  });
  device.queue.writeBuffer(buffer, 0, new Float32Array(values));
  return buffer;
}

function submitPass<T>(record: (pass: GPUComputePassEncoder) => T): T {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  const result = record(pass);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return result;
}

async function read(buffer: GPUBuffer): Promise<number[]> {
  const staging = device.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(MAP_READ);
  return [...new Float32Array(staging.getMappedRange())];
}

test("a context plans for its device's features and limits", async () => {
  assert.equal(context.device, device);
  assert.equal(context.caps.shaderF16, request.requiredFeatures.includes("shader-f16"));
  assert.equal(context.caps.limits?.maxBufferSize, request.requiredLimits.maxBufferSize);

  const plain = await requestDevice({ gpu, defaultLimits: true });
  const other = await createContext(plain.device, { adapter: null });
  assert.deepEqual([other.caps.subgroups, other.caps.limits?.maxBufferSize], [false, 2 ** 28]);
  plain.device.destroy();
  await plain.device.lost;
  const tensor = { shape: [2, 2] };
  await assert.rejects(
    other.compile({ op: "matmul", a: tensor, b: tensor }),
    failure("device-lost"),
  );
});

test("packed weights, and rows that vary", async () => {
  const op: Op = await context.compile(
    {
      op: "matmul",
      a: { shape: [upTo(4), 3] },
      b: { shape: [3, 2] },
      constantB: true,
      epilogue: { bias: { shape: [2] } },
    },
    { kernel: "naive" },
  );
  const source = upload([1, 0, 0, 1, 1, 1]);
  const weights: PackedWeights = submitPass((pass) => op.pack(pass, source));
  source.destroy();
  assert.equal(weights.packing, op.planner.packing);

  const shape = [2, 3];
  const out = upload([0, 0, 0, 0, -1]);
  const a: BufferView = { buffer: upload([1, 2, 3, 4, 5, 6]), shape };
  const bound: BoundOp = op.bind({ a, b: weights, bias: upload([100, 200]), out });
  assert.deepEqual([bound.outShape, bound.outDType], [[2, 2], "f32"]);
  assert.equal(op.plan({ a: { shape } }).run.kernel, bound.kernel);
  assert.equal(op.explain({ a: { shape } })[0]?.kernel, bound.kernel);
  submitPass((pass) => bound.encode(pass));
  same(await read(out), [104, 205, 110, 211, -1]);

  assert.throws(() => op.bind({ a, b: weights, out }), failure("invalid-argument"));
  bound.destroy();
  weights.buffer.destroy();
});

test("offsets, strides, and an addend in place", async () => {
  const rows = { strides: [3, 1], alignment: 4 };
  const op = await context.compile({
    op: "matmul",
    a: { shape: [2, 2], strides: [upTo(8), 1], alignment: 4 },
    b: { shape: [2, 2] },
    epilogue: { addend: { shape: [2, 2], ...rows, sharesOutputBuffer: true } },
    out: rows,
  });
  const out = { buffer: upload([-1, 100, 200, -1, 300, 400]), offset: 4 };
  const a = { buffer: upload([9, 1, 2, 9, 9, 3, 4]), offset: 4, strides: [4, 1] };
  const bound = op.bind({ a, b: upload([1, 2, 3, 4]), addend: out, out });
  submitPass((pass) => bound.encode(pass));
  same(await read(out.buffer), [-1, 107, 210, -1, 315, 422]);
});

test("the caller's scratch, and a submit for each dispatch", async () => {
  const op = await context.compile(
    { op: "matmul", a: { shape: [1, 256] }, b: { shape: [256, 2] } },
    { kernel: "gemv:split=2" },
  );
  const out = upload([0, 0]);
  const operands: Operands<Operand> = {
    a: upload(Array(256).fill(1)),
    b: upload(Array(512).fill(2)),
    out,
  };
  assert.ok(op.scratchBytes(operands) > 0 && op.scratchBytes({ a: { shape: [1, 256] } }) > 0);
  const scratch = device.createBuffer({ size: op.scratchBytes(), usage: STORAGE });
  const bound = op.bind({ ...operands, scratch });
  // The last index is past the end, which encodes nothing.
  for (let i = 0; i <= bound.dispatchCount; i++) submitPass((pass) => bound.encode(pass, i));
  same(await read(out), [512, 512]);
});
