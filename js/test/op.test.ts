import { expect, onTestFinished, test, vi } from "vitest";
import { type Operand, type Operands, type Problem, upTo, verify } from "wgemm";
import { uniform } from "./corpus/fill.ts";
import { allocate, download, submitPass, Usage, upload } from "./corpus/gpu.ts";
import { lavapipe, openContext } from "./node/dawn.ts";
import { integers, watchCore, wgemmError } from "./node/suite.ts";

const core = watchCore();
const context = await openContext(lavapipe());
const { device } = context;

const weights = integers(64, 33);
const problem: Problem = { op: "matmul", a: { shape: [upTo(8), 64] }, b: { shape: [64, 33] } };
const options = { kernel: "gemv:split=2" };
const op = await context.compile(problem, options);

function prepare(m: number) {
  const a = integers(m, 64);
  const operands = {
    a: { buffer: upload(device, a.data), shape: a.shape },
    b: upload(device, weights.data),
    out: allocate(device, 4 * m * 33),
  };
  const expectProduct = async (b = weights) => {
    const out = { data: new Float32Array(await download(device, operands.out)), shape: [m, 33] };
    expect(await verify(problem, { a, b, out })).toMatchObject({ passed: true, inexact: 0 });
  };
  return { operands, expectProduct };
}

test("two sizes of one operation share a submit, and the caller's scratch", async () => {
  const runs = [prepare(3), prepare(5)];
  expect(op.scratchBytes({ a: { shape: [5, 64] } })).toBe(op.scratchBytes(runs[1].operands));
  const scratch = allocate(device, op.scratchBytes());
  const bound = runs.map(({ operands }) => op.bind({ ...operands, scratch }));
  submitPass(device, (pass) => {
    for (const each of bound) each.encode(pass);
  });
  for (const run of runs) await run.expectProduct();
});

test.each(["gemv:split=2", "subgroup_matrix:tile=32x32x16,subgroups=2x2,realign=1"])(
  "%s keeps to its part of the caller's scratch",
  async (kernel) => {
    const onScratch = await context.compile(
      { ...problem, precision: { f16Inputs: true } },
      { kernel },
    );
    const { operands, expectProduct } = prepare(5);
    const words = onScratch.scratchBytes(operands) / 4;
    const margin = new Int32Array(68).fill(-1);
    const buffer = upload(device, new Int32Array(words + 2 * margin.length).fill(-1));
    const bound = onScratch.bind({ ...operands, scratch: { buffer, offset: margin.byteLength } });
    submitPass(device, (pass) => bound.encode(pass));
    await expectProduct();

    const after = new Int32Array(await download(device, buffer));
    expect(after.subarray(0, margin.length)).toEqual(margin);
    expect(after[margin.length]).not.toBe(-1);
    expect(after.subarray(-margin.length)).toEqual(margin);
  },
);

test("a bound operation sees new contents in its buffers", async () => {
  const { operands, expectProduct } = prepare(4);
  const bound = op.bind(operands);
  for (const b of [weights, { ...weights, data: weights.data.toReversed() }]) {
    device.queue.writeBuffer(operands.b, 0, b.data);
    submitPass(device, (pass) => bound.encode(pass));
    await expectProduct(b);
  }
});

test("dispatches can be submitted one by one", async () => {
  const { operands, expectProduct } = prepare(8);
  const bound = op.bind(operands);
  expect(bound.dispatchCount).toBeGreaterThan(1);
  for (let i = 0; i <= bound.dispatchCount; i++)
    submitPass(device, (pass) => bound.encode(pass, i));
  await expectProduct();
});

test("bind compiles nothing; encode also allocates nothing and stays out of WebAssembly", () => {
  const { operands } = prepare(7);
  onTestFinished(() => void vi.restoreAllMocks());
  const compiles = vi.spyOn(device, "createShaderModule");
  const beforeBind = core.calls;
  const bound = op.bind(operands);
  const afterBind = core.calls;
  expect(afterBind).toBeGreaterThan(beforeBind);

  const allocations = [vi.spyOn(device, "createBuffer"), vi.spyOn(device, "createBindGroup")];
  submitPass(device, (pass) => bound.encode(pass));
  expect(core.calls).toBe(afterBind);
  for (const spy of [compiles, ...allocations]) expect(spy).not.toHaveBeenCalled();
});

test("packed weights outlive their source, and serve every M", async () => {
  const constant = await context.compile({ ...problem, constantB: true }, options);
  const source = upload(device, weights.data);
  const b = submitPass(device, (pass) => constant.pack(pass, source));
  source.destroy();
  for (const { operands, expectProduct } of [prepare(1), prepare(8)]) {
    expect(() => constant.bind(operands)).toThrow(wgemmError("invalid-argument", /pack/));
    submitPass(device, (pass) => constant.bind({ ...operands, b }).encode(pass));
    await expectProduct();
  }
});

test("split-K gives the same bits on every run", async () => {
  const next = uniform(1);
  const wide = (count: number) =>
    upload(
      device,
      new Float32Array(count).map(() => (next() - 0.5) * 2 ** (20 * next() - 9)),
    );
  const split = await context.compile(
    { op: "matmul", a: { shape: [4, 4096] }, b: { shape: [4096, 64] } },
    { kernel: "tiled:split=8" },
  );
  const out = allocate(device, 4 * 4 * 64);
  const bound = split.bind({ a: wide(4 * 4096), b: wide(4096 * 64), out });
  const results = new Set<string>();
  for (let run = 0; run < 50; run++) {
    submitPass(device, (pass) => bound.encode(pass));
    results.add(new Uint32Array(await download(device, out)).join());
  }
  expect([...results]).toEqual([expect.stringMatching(/^[1-9]/)]);
});

const { operands } = prepare(2);
const a = operands.a;
test.each<[string, object, RegExp]>([
  ["a missing operand", { b: undefined }, /^b.* is missing/],
  ["a small buffer", { out: allocate(device, 260) }, /out.*26[04].*26[04]/],
  ["small scratch", { scratch: allocate(device, 4) }, /scratch/],
  ["a buffer without STORAGE", { out: allocate(device, 512, Usage.UNIFORM) }, /out.*STORAGE/],
  ["a misaligned offset", { out: { buffer: allocate(device, 512), offset: 4 } }, /out.*256/],
  ["a fractional offset", { a: { ...a, offset: 0.5 } }, /a\.offset has 0\.5/],
  ["a size past its bound", { a: { ...a, shape: [9, 64] } }, /9.*8/],
  ["a shape that is no array", { a: { ...a, shape: 2 } }, /a\.shape is 2/],
  ["an output on an input", { out: operands.b }, /b .* overlaps out/],
  ["a typed array", { b: weights.data }, /b is Float32Array; expected a GPUBuffer/],
  ["a misspelt operand", { c: operands.out }, /operands has no field "c"/],
  ["a misspelt field", { a: { ...a, byteOffset: 0 } }, /a has no field "byteOffset"/],
])("bind refuses %s", (_, change, message) => {
  expect(() => op.bind({ ...operands, ...change } as Operands<Operand>)).toThrow(
    wgemmError("invalid-argument", message),
  );
});
