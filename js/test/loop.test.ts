// An engine's inner loop: resizing, lengths from a buffer, the pool of parameters, and scratch.
import { describe, expect, test } from "vitest";
import { type BoundOp, createContext, lengthUpTo, type Matmul, upTo } from "wgemm";
import { allocate, download, submitPass, upload, validated } from "./corpus/gpu.ts";
import { countCreations } from "./node/counts.ts";
import { lavapipe, requestNamelessDevice } from "./node/dawn.ts";
import { watchCore, wgemmError } from "./node/suite.ts";

const core = watchCore();
// Taken for a GPU, so that the kernel changes with the size.
const { device, adapter } = await requestNamelessDevice(lavapipe());
const newContext = () => createContext(device, { adapter });
const context = await newContext();
const made = countCreations(device);
const NOTHING = [0, 0];
/** The stages of one dispatch that a page of parameters holds. */
const PAGE = 16_384;
const naive = { kernel: "naive:split=0" };

const filled = (count: number, value = 1) => upload(device, new Float32Array(count).fill(value));
const read = async (buffer: GPUBuffer) => [...new Float32Array(await download(device, buffer))];
const submit = (bound: BoundOp) => submitPass(device, (pass) => bound.encode(pass));

/** Adds to its output the sum of K ones, so the result tells every K that ran. */
const MOST_K = 8 * PAGE;
const counting: Matmul = {
  op: "matmul",
  a: { shape: [upTo(MOST_K)] },
  b: { shape: [upTo(MOST_K)] },
  epilogue: { addend: { shape: [], sharesOutputBuffer: true } },
};
const ones = filled(MOST_K);
const ofK = (k: number) => ({ a: { shape: [k] }, b: { shape: [k] } });
const countingOn = (out: GPUBuffer, k: number) => {
  const input = { buffer: ones, shape: [k] };
  return { a: input, b: input, addend: out, out };
};

describe("resize", () => {
  test("takes each size's own kernel, with no new buffer or bind group", async () => {
    const [most, k, n] = [200, 2048, 8];
    const op = await context.compile(
      { op: "matmul", a: { shape: [upTo(most), upTo(k, 8)] }, b: { shape: [upTo(k, 8), n] } },
      { maxShaders: 4 },
    );
    const [a, b, out] = [filled(most * k), filled(k * n), allocate(device, 4 * most * n)];
    const empty = { a: { buffer: a, shape: [0, 0] }, b: { buffer: b, shape: [0, n] } };
    const bound = op.bindResizable({ ...empty, out });
    const kernels = new Set<string>();
    for (const [m, depth] of [
      [1, 2048],
      [3, 8],
      [200, 16],
      [0, 8],
      [5, 0],
      [200, 2048],
    ]) {
      const sizes = { a: { shape: [m, depth] }, b: { shape: [depth, n] } };
      expect(await made(() => expect(bound.resize(sizes)).toEqual([m, n]))).toEqual(NOTHING);
      expect(bound).toMatchObject({ outShape: [m, n], kernel: op.plan(sizes).run.kernel });
      kernels.add(bound.kernel);
      device.queue.writeBuffer(out, 0, new Float32Array(most * n).fill(-1));
      await validated(device, async () => submit(bound));
      expect(await read(out)).toEqual(
        Array(most * n)
          .fill(-1)
          .fill(depth, 0, m * n),
      );
    }
    expect(kernels.size).toBeGreaterThan(1);
  });

  test("leaves what has been recorded at its own sizes, however many follow", async () => {
    const out = filled(1, 0);
    const bound = (await context.compile(counting, naive)).bindResizable(countingOn(out, 1));
    submitPass(device, (pass) => {
      for (const k of [1, 20, 300]) {
        bound.resize(ofK(k));
        bound.encode(pass);
      }
      for (let k = 1; k <= 3 * PAGE; k++) bound.resize(ofK(k));
      bound.resize(ofK(4000));
      bound.encode(pass);
    });
    expect(await read(out)).toEqual([4321]);
  });

  test("refuses a size past the bound or the buffer, and stays as it was", async () => {
    const op = await context.compile(counting, { ...naive, label: "dot" });
    const out = filled(1, 0);
    const bound = op.bindResizable({ ...countingOn(out, 5), a: { buffer: filled(8), shape: [5] } });
    const refused = (message: RegExp) => wgemmError("invalid-argument", message);
    expect(() => bound.resize(ofK(MOST_K + 1))).toThrow(refused(/^dot: a.shape is .*upTo/));
    expect(() => bound.resize(ofK(9))).toThrow(refused(/a.buffer has 32 bytes/));
    const moved = { ...ofK(1), b: { buffer: ones, offset: 256, shape: [1] } };
    expect(() => bound.resize(moved)).toThrow(refused(/b.offset is 256; .* only sizes/));
    expect(() => bound.resize(countingOn(out, 1) as never)).toThrow(
      refused(/a.buffer is .* only sizes/),
    );
    expect(() => bound.resize({})).toThrow(refused(/a.shape is missing/));
    expect(() => bound.resize({ ...ofK(1), bias: { shape: [1] } })).toThrow(
      refused(/^dot: bias is given sizes; expected none/),
    );
    submit(bound);
    expect(await read(out)).toEqual([5]);
    expect(bound.resize(ofK(6))).toEqual([]);
  });
});

describe("a length from a buffer", () => {
  const fromBuffer = { shape: [lengthUpTo(100)] };
  const problem: Matmul = { ...counting, a: fromBuffer, b: fromBuffer };

  test("lets several steps go in one submit, with no call into the planner", async () => {
    const [out, length] = [filled(1, 0), allocate(device, 4)];
    const op = await context.compile(problem);
    const bound = op.bind({ a: ones, b: ones, addend: out, out, length });
    const lengths = upload(device, Uint32Array.of(1, 20, 0, 7777));
    const calls = core.calls;
    const encoder = device.createCommandEncoder();
    for (let step = 0; step < 4; step++) {
      encoder.copyBufferToBuffer(lengths, 4 * step, length, 0, 4);
      const pass = encoder.beginComputePass();
      bound.encode(pass);
      pass.end();
    }
    device.queue.submit([encoder.finish()]);
    expect(await read(out)).toEqual([121]);
    expect(core.calls).toBe(calls);
  });

  test("is a slot of the exported plan, and is whole when it is measured", async () => {
    expect((await context.compile(problem)).plan().bufferBytes.length).toBe(4);
    expect((await context.compile(counting, naive)).plan().bufferBytes).not.toHaveProperty(
      "length",
    );
    const { verification } = await context.measure({ ...problem, epilogue: {} }, { seconds: 0 });
    expect(verification).toMatchObject({ passed: true, checked: 1 });
  });
});

describe("the pool of parameters", () => {
  const collect = async () => {
    globalThis.gc?.();
    await new Promise((resolve) => setTimeout(resolve, 20));
    // Dawn frees a bind group only after later work, and lavapipe crashes at 65,000 of them.
    device.queue.writeBuffer(ones, 0, Float32Array.of(1));
    device.queue.submit([]);
    await device.queue.onSubmittedWorkDone();
  };

  test.each(["destroyed", "collected"])("takes back those of what is %s", async (fate) => {
    const op = await (await newContext()).compile(counting, naive);
    const out = filled(1, 0);
    let k = 0;
    const fillPages = async (pages: number) => {
      for (let i = 1; i <= pages * PAGE; i++) {
        const bound = op.bind(countingOn(out, ++k));
        if (fate === "destroyed" && i % PAGE === 1) submit(bound);
        if (fate === "destroyed") bound.destroy();
        if (i % (PAGE / 2) === 0) await collect();
      }
    };
    await fillPages(2);
    const [buffers] = await made(() => fillPages(2));
    expect(buffers).toBe(0);
    device.queue.writeBuffer(out, 0, Float32Array.of(0));
    submit(op.bind(countingOn(out, 7)));
    expect(await read(out)).toEqual([7]);
  });

  test("keeps those of what is collected before its submit", async () => {
    const op = await (await newContext()).compile(counting, naive);
    const out = filled(1, 0);
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    op.bind(countingOn(out, 3)).encode(pass);
    pass.end();
    for (let k = 4; k < 3 * PAGE; k++) {
      if (k % PAGE === 4) await collect();
      op.bind(countingOn(out, k)).destroy();
    }
    device.queue.submit([encoder.finish()]);
    expect(await read(out)).toEqual([3]);
  });
});

describe("scratch", () => {
  const split = { kernel: "naive:split=2" };

  test("is not allocated anew for each bind, and dispatches may still interleave", async () => {
    const op = await context.compile(counting, split);
    const outs = [filled(1, 0), filled(1, 0)];
    const bound = [op.bind(countingOn(outs[0], 10))];
    const [buffers] = await made(() => bound.push(op.bind(countingOn(outs[1], 20))));
    expect([buffers, bound[0].dispatchCount]).toEqual([0, 2]);
    for (const dispatch of [0, 1]) {
      for (const each of bound) submitPass(device, (pass) => each.encode(pass, dispatch));
    }
    expect(await Promise.all(outs.map(read))).toEqual([[10], [20]]);
  });

  test("is shared by a product that copies both of its inputs", async () => {
    const odd = { dtype: "f16", shape: [31, 31] } as const;
    const op = await context.compile(
      { op: "matmul", a: odd, b: odd },
      { kernel: "subgroup_matrix:realign=1" },
    );
    const operands = { a: ones, b: ones, out: filled(1000) };
    expect(op.bind(operands).dispatchCount).toBe(3);
    const [buffers] = await made(() => op.bind(operands));
    expect(buffers).toBe(0);
  });

  test("for resizing must serve every size", async () => {
    const op = await context.compile(counting, split);
    const operands = {
      ...countingOn(filled(1), 1),
      scratch: allocate(device, op.scratchBytes() - 4),
    };
    expect(() => op.bindResizable(operands)).toThrow(
      wgemmError("invalid-argument", /for resizing/),
    );
  });

  test.each(["bind", "bindResizable"] as const)(
    "of a long product is safe with %s",
    async (bind) => {
      const op = await context.compile(counting, { ...split, maxDispatchFlops: 1 });
      const outs = [filled(1, 0), filled(1, 0)];
      const bound = outs.map((out, i) => op[bind](countingOn(out, 10 * (i + 1))));
      expect(bound[0].dispatchCount).toBeGreaterThan(2);
      for (let dispatch = 0; dispatch < bound[0].dispatchCount; dispatch++) {
        for (const each of bound) submitPass(device, (pass) => each.encode(pass, dispatch));
      }
      expect(await Promise.all(outs.map(read))).toEqual([[10], [20]]);
    },
  );
});

test("operands may be WebGPU's own bindings into an arena", async () => {
  const inArena = { shape: [2, 2], sharesOutputBuffer: true };
  const op = await context.compile({ op: "matmul", a: inArena, b: inArena }, naive);
  const buffer = filled(192, 3);
  const [a, b, out] = [0, 256, 512].map(
    (offset): GPUBufferBinding => ({ buffer, offset, size: 16 }),
  );
  submit(op.bind({ a, b, out }));
  expect((await read(buffer)).slice(127, 133)).toEqual([3, 18, 18, 18, 18, 3]);
  expect(() => op.bind({ a, b, out: { ...out, size: 12 } })).toThrow(
    wgemmError("invalid-argument", /out.size is 12; expected at least 16/),
  );
  expect(() => op.bind({ a, b, out: { ...out, size: 260 } })).toThrow(
    wgemmError("invalid-argument", /out.size is 260 at offset 512; .* 768 bytes/),
  );
});

test("what has been destroyed says so, and what an Op has bound outlives it", async () => {
  const own = await newContext();
  const [op, other] = await own.compileAll([counting, counting], naive);
  const out = filled(1, 0);
  const [bound, resizable] = [op.bind(countingOn(out, 2)), op.bindResizable(countingOn(out, 1))];
  const destroyed = (what: string) =>
    wgemmError("invalid-argument", RegExp(`${what} has been destroyed`));

  op[Symbol.dispose]();
  expect(() => op.bind(countingOn(out, 1))).toThrow(destroyed("this Op"));
  expect(() => op.explain()).toThrow(destroyed("this Op"));
  resizable.resize(ofK(30));
  submit(resizable);
  resizable[Symbol.dispose]();
  resizable.destroy();
  expect(() => resizable.resize(ofK(1))).toThrow(destroyed("this BoundOp"));
  expect(() => submit(resizable)).toThrow(destroyed("this BoundOp"));
  submit(bound);

  const pending = own.compile(counting, naive);
  own[Symbol.dispose]();
  const gone = destroyed("the Context");
  const x = { data: Float32Array.of(1), shape: [1] };
  const calls = [pending, own.compile(counting), own.matmul(x, x), own.calibrate(), own.sweep()];
  await Promise.all(calls.map((call) => expect(call).rejects.toEqual(gone)));
  expect(() => own.compileSync(counting)).toThrow(gone);
  expect(() => other.bind(countingOn(out, 1))).toThrow(gone);
  expect(() => submit(bound)).toThrow(gone);
  expect(await read(out)).toEqual([32]);
});
