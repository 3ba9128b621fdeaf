// An engine's start-up: few shaders, lazy and synchronous compiles, and many problems at once.
import { describe, expect, test, vi } from "vitest";
import {
  type CompileProgress,
  createContext,
  type Matmul,
  type Op,
  toF16,
  upTo,
  verify,
} from "wgemm";
import { familyOf } from "./corpus/case.ts";
import { allocate, download, submitPass, upload, validated } from "./corpus/gpu.ts";
import { lavapipe, requestNamelessDevice } from "./node/dawn.ts";
import { integers, wgemmError } from "./node/suite.ts";

const gpu = lavapipe();
const { device, adapter } = await requestNamelessDevice(gpu);
const newContext = () => createContext(device, { adapter });

const SIDE = 256;
const projection: Matmul = {
  op: "matmul",
  a: { dtype: "f16", shape: [upTo(SIDE), SIDE] },
  b: { dtype: "f16", shape: [SIDE, SIDE] },
  out: { dtype: "f32" },
};
const rows = (m: number) => ({ a: { shape: [m, SIDE] } });
const typicalSizes = [rows(1), rows(SIDE)];
const small = (n: number): Matmul => ({ op: "matmul", a: { shape: [1, 2] }, b: { shape: [2, n] } });

/** Binds and submits before it returns, and gives the kernel once the result is seen to be right. */
function project(op: Op, m: number, on = device): Promise<string> {
  return validated(on, async () => {
    const ones = upload(on, toF16(new Float32Array(SIDE * SIDE).fill(1)));
    const out = allocate(on, 4 * m * SIDE);
    const bound = op.bind({ a: { buffer: ones, ...rows(m).a }, b: ones, out });
    submitPass(on, (pass) => bound.encode(pass));
    expect(new Set(new Float32Array(await download(on, out)))).toEqual(new Set([SIDE]));
    return bound.kernel;
  });
}

test("a lazy operation runs after one shader, and then on the kernels of an eager one", async () => {
  const context = await newContext();
  const op = await context.compile(projection, { typicalSizes, lazy: true });
  expect([context.pipelineCount, op.planner.shaders.length]).toEqual([1, 1]);
  const scratchBytes = op.scratchBytes();
  const [few, many] = await Promise.all([project(op, 1), project(op, SIDE)]);
  expect(few).toBe(many);

  await op.ready;
  const eager = await context.compile(projection, { typicalSizes });
  expect(op.planner.shaders).toEqual(eager.planner.shaders);
  expect(few).toBe(await project(eager, 1));
  expect(await project(op, 1)).not.toBe(await project(op, SIDE));
  expect(scratchBytes).toBeGreaterThanOrEqual(op.scratchBytes());
});

test("a lazy compile refuses any wrong typical size", async () => {
  const options = { typicalSizes: [rows(1), rows(SIDE + 1)], lazy: true };
  await expect((await newContext()).compile(projection, options)).rejects.toThrow(
    wgemmError("invalid-argument", /typicalSizes\[1\]/),
  );
});

describe("compileSync", () => {
  test("is usable at once, and takes up matrices only after their check", async () => {
    const context = await newContext();
    const options = { typicalSizes: [rows(SIDE)] };
    expect(() => context.compileSync(projection, { kernel: "subgroup_matrix" })).toThrow(
      wgemmError("not-applicable", /needs a check .* one compile of it first/),
    );
    const op = context.compileSync(projection, options);
    expect(familyOf(await project(op, SIDE))).not.toBe("subgroup_matrix");
    await op.ready;
    expect(familyOf(await project(op, SIDE))).toBe("subgroup_matrix");

    const compiled = context.pipelineCount;
    const again = context.compileSync(projection, options);
    expect(familyOf(await project(again, SIDE))).toBe("subgroup_matrix");
    expect(context.pipelineCount).toBe(compiled);
  });

  test("replaces a shader that turns out not to compile", async () => {
    const own = await requestNamelessDevice(gpu);
    const create = own.device.createShaderModule.bind(own.device);
    own.device.createShaderModule = ({ code }) =>
      create({ code: code.includes("subgroupShuffle") ? "const x = planted_fault;" : code });
    const context = await createContext(own.device, { adapter: own.adapter });
    const op = context.compileSync(projection, { kernel: "gemv", typicalSizes: [rows(1)] });
    expect(op.plan(rows(1)).run.kernel).toContain("subgroups=1");
    await op.ready;
    expect(await project(op, 1, own.device)).toContain("subgroups=0");
  });
});

describe("compileAll", () => {
  const naive = { kernel: "naive:split=0" };

  test("keeps the form of its argument, reports progress, and labels WebGPU's objects", async () => {
    const context = await newContext();
    const modules = vi.spyOn(device, "createShaderModule");
    const groups = vi.spyOn(device, "createBindGroup");
    const progress: CompileProgress[] = [];
    const { up, down } = await context.compileAll(
      { up: small(3), down: { problem: small(4), options: { kernel: "direct" } } },
      { ...naive, label: "mlp", onProgress: (step) => progress.push(step) },
    );
    expect([up, down].map((op) => familyOf(op.plan().run.kernel))).toEqual(["naive", "direct"]);
    expect(progress.map(({ done, total }) => `${done}/${total}`)).toEqual(["1/2", "2/2"]);
    expect(progress.map(({ label }) => label).sort()).toEqual(["mlp/down", "mlp/up"]);
    expect(modules.mock.calls[0][0].label).toMatch(/^mlp\/up: naive/);

    const [a, b, out] = [0, 1, 2].map(() => allocate(device, 64));
    up.bind({ a, b, out });
    expect(groups.mock.lastCall?.[0].label).toBe("mlp/up");
    expect(() => up.bind({ a, b })).toThrow(wgemmError("invalid-argument", /^mlp\/up: out.buffer/));
    vi.restoreAllMocks();
  });

  test("names the problem that is wrong", async () => {
    const context = await newContext();
    const wrong: Matmul = { ...small(1), b: { shape: [3, 1] } };
    await expect(context.compileAll([small(1), wrong], naive)).rejects.toEqual(
      wgemmError("invalid-argument", /^1: .*agree on K/),
    );
    await expect(context.compileAll(small(1) as never)).rejects.toEqual(
      wgemmError("invalid-argument", /not one problem/),
    );
    await expect(context.compileAll(Promise.resolve([]) as never)).rejects.toEqual(
      wgemmError("invalid-argument", /problems is Promise/),
    );
    expect(await context.compileAll([])).toEqual([]);
  });

  test("begins no further problem once it is cancelled, and the context goes on", async () => {
    const context = await newContext();
    const problems = Array.from({ length: 100 }, (_, i) => small(1 + i));
    const modules = vi.spyOn(device, "createShaderModule");
    const controller = new AbortController();
    const options = { ...naive, signal: controller.signal, onProgress: () => controller.abort() };
    for (const done of [1, 0]) {
      await expect(context.compileAll(problems, options)).rejects.toEqual(
        wgemmError("cancelled", RegExp(`after ${done} of 100 problems`)),
      );
    }
    await context.compileAll(problems.slice(0, 16), naive);
    expect(modules).toHaveBeenCalledTimes(16);
    vi.restoreAllMocks();
  });
});

test("sixty shapes of one call share a dozen pipelines, and one that recurs gets its own", async () => {
  const context = await newContext();
  const a = integers(5, 300);
  const multiply = async (n: number) => {
    const [b, bias] = [integers(300, n), integers(n)];
    const out = await context.matmul(a, b, { bias });
    expect(await verify({ op: "matmul" }, { a, b, bias, out })).toMatchObject({ inexact: 0 });
    return out.kernel;
  };
  for (let n = 60; n >= 1; n--) await multiply(n);
  const shared = context.pipelineCount;
  expect(shared).toBeLessThanOrEqual(12);

  const kernels = [await multiply(40), await multiply(40), await multiply(40)];
  expect(context.pipelineCount).toBeGreaterThan(shared);
  const first = await (await newContext()).matmul(a, integers(300, 40), { bias: integers(40) });
  expect(kernels.at(-1)).toBe(first.kernel);
});
