import { expect, test } from "vitest";
import {
  type Attention,
  createPlanner,
  type Plan,
  type Problem,
  type Stage,
  upTo,
  verify,
} from "wgemm";
import { allocate, download, submitPass, Usage, upload, validated } from "./corpus/gpu.ts";
import { lavapipe, openContext } from "./node/dawn.ts";
import { integers, wgemmError } from "./node/suite.ts";

const { device } = await openContext(lavapipe(), "default");

/** A whole host, which knows nothing of wgemm but the plan's format. */
function runStage(plan: Plan, stage: Stage, inputs: Record<string, GPUBuffer>): GPUBuffer {
  const buffers: Record<string, GPUBuffer> = {
    ...inputs,
    out: allocate(device, stage.outBytes),
    scratch: allocate(device, stage.scratchBytes),
    parameters: upload(device, new Uint32Array(stage.parameters), Usage.UNIFORM | Usage.STORAGE),
  };
  submitPass(device, (pass) => {
    for (const { shader, workgroups, bindings } of stage.dispatches) {
      const { source, bindings: types } = plan.shaders[shader];
      const layout = device.createBindGroupLayout({
        entries: types.map((type, binding) => ({ binding, visibility: 4, buffer: { type } })),
      });
      const entries = bindings.map(({ slot, offset, size }, binding) => {
        return { binding, resource: { buffer: buffers[slot], offset, size } };
      });
      pass.setPipeline(
        device.createComputePipeline({
          layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
          compute: { module: device.createShaderModule({ code: source }), entryPoint: "main" },
        }),
      );
      pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
      pass.dispatchWorkgroups(workgroups);
    }
  });
  return buffers.out;
}

test("a plan in JSON is all that another host needs", async () => {
  const [a, b, bias] = [integers(21, 131), integers(131, 19), integers(19)];
  const problem: Problem = {
    op: "matmul",
    a: { shape: [upTo(64), 131] },
    b: { shape: b.shape },
    constantB: true,
    epilogue: { bias: { shape: bias.shape }, activation: "clip", clipMax: Infinity },
  };
  const planner = await createPlanner(problem, {}, { kernel: "tiled:split=2" });
  const plan: Plan = JSON.parse(JSON.stringify(planner.plan({ a: { shape: a.shape } })));
  expect(plan).toMatchObject({ version: 1, bufferBytes: { a: a.data.byteLength, bias: 76 } });
  expect(plan.run.scratchBytes).toBeGreaterThan(0);

  const bytes = await validated(device, () => {
    const packed = runStage(plan, plan.pack, { b: upload(device, b.data) });
    const inputs = { a: upload(device, a.data), b: packed, bias: upload(device, bias.data) };
    return download(device, runStage(plan, plan.run, inputs));
  });
  const out = { data: new Float32Array(bytes), shape: plan.run.outShape };
  expect(await verify(problem, { a, b, bias, out })).toMatchObject({ checked: 399, inexact: 0 });
});

test("a plan of attention is all that another host needs", async () => {
  const [q, k, v] = [integers(2, 4, 3, 8), integers(2, 2, 37, 8), integers(2, 2, 37, 5)];
  const sinks = integers(4);
  const mask = { data: Uint8Array.from({ length: 148 }, (_, i) => i % 3), shape: [4, 1, 37] };
  const kvLengths = { data: Int32Array.of(37, 20), shape: [2] };
  const problem: Attention = {
    op: "attention",
    q: { shape: q.shape },
    k: { shape: [2, 2, upTo(64), 8] },
    v: { shape: [2, 2, upTo(64), 5] },
    mask: { dtype: "u8", shape: [4, 1, upTo(64)] },
    sinks: { shape: [4] },
    kvLengths: { dtype: "i32", shape: [2] },
    causal: true,
  };
  const planner = await createPlanner(problem, {}, { kernel: "decode:split=2" });
  const plan: Plan = JSON.parse(JSON.stringify(planner.plan({ k, v, mask })));
  expect(plan.bufferBytes).toMatchObject({ k: k.data.byteLength, mask: 148, kvLengths: 8 });
  expect(plan.run.scratchBytes).toBeGreaterThan(0);

  const tensors = { q, k, v, mask, sinks, kvLengths };
  const bytes = await validated(device, () => {
    const inputs = Object.entries(tensors).map(([slot, { data }]) => [slot, upload(device, data)]);
    return download(device, runStage(plan, plan.run, Object.fromEntries(inputs)));
  });
  const out = { data: new Float32Array(bytes), shape: plan.run.outShape };
  expect(await verify(problem, { ...tensors, out })).toMatchObject({ passed: true, checked: 120 });
});

const small: Problem = { op: "matmul", a: { shape: [4, 8] }, b: { shape: [8, 2] } };

test("a stage is the same as flat numbers and as JSON", async () => {
  const planner = await createPlanner(small);
  const { run, bufferBytes } = planner.plan();
  const stage = planner.run({
    a: { buffer: 1, bufferBytes: bufferBytes.a },
    b: { buffer: 2, bufferBytes: bufferBytes.b },
    out: { buffer: 3, bufferBytes: bufferBytes.out },
  });
  expect(stage).toEqual(run);
});

test("sizes past 32 bits are split, or the error names the limit", async () => {
  const problem: Problem = { op: "matmul", a: { shape: [104, 21] }, b: { shape: [21, 10342400] } };
  const { run } = (await createPlanner(problem, { limits: { maxBufferSize: 2 ** 36 } })).plan();
  expect(run.outBytes).toBe(104 * 10342400 * 4);
  const bindings = run.dispatches.flatMap((dispatch) => dispatch.bindings);
  expect(Math.max(...bindings.map(({ offset, size }) => offset + size))).toBe(run.outBytes);

  await expect(createPlanner(problem).then((planner) => planner.plan())).rejects.toEqual(
    wgemmError("limit-exceeded", /maxBufferSize/),
  );
});

test.each([
  [{ op: "gemm" }, /problem\.op is "gemm"; expected one of matmul, conv2d/],
  [{ transa: true }, /problem has no field "transa"; expected one of .*transA/],
  [{ stride: [1, 1] }, /problem has no field "stride"/],
  [{ transA: 1 }, /problem\.transA is 1; expected true or false/],
  [{ a: [4, 8] }, /problem\.a is an array of 2; expected an object/],
  [{ a: { shape: 4 } }, /problem\.a\.shape is 4; expected an array/],
  [{ a: { shape: [4.5, 8] } }, /problem\.a\.shape\[0\] is 4\.5; expected a whole number/],
  [{ a: { shape: [4, Number.NaN] } }, /problem\.a\.shape\[1\] is "NaN"/],
  [{ a: { shape: [1e19, 8] } }, /problem\.a\.shape\[0\] is 1\d+; expected a magnitude/],
  [{ a: { shape: [4n, 8] } }, /bigint/],
  [{ a: { shape: [{ upTo: 4, max: 4 }, 8] } }, /problem\.a\.shape\[0\] has no field "max"/],
  [{ a: { shape: [4, 8], dtype: "f64" } }, /problem\.a\.dtype is "f64"; expected one of f32/],
  [{ a: integers(4, 8) }, /problem\.a\.data is Float32Array; expected no data/],
  [{ epilogue: { alpha: "2" } }, /problem\.epilogue\.alpha is "2"; expected a number/],
  [{ op: "conv2d", pads: [1, 1] }, /problem\.pads is an array of 2; expected an array of 4/],
])("a problem with %o is refused", async (change, message) => {
  await expect(createPlanner({ ...small, ...change } as Problem)).rejects.toEqual(
    wgemmError("invalid-argument", message),
  );
});
