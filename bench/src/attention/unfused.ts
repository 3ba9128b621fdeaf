// Attention as two of wgemm's products with a softmax between them: what fusing is to beat.
import type { Context, Matmul, Op } from "wgemm";
import { type Command, createStorage, upload } from "../decoder/gpu.ts";
import { type AttentionCase, kvHeadsOf } from "../suite.ts";
import type { AttentionInputs } from "./problem.ts";
import softmaxSource from "./softmax.wgsl";

/** As in softmax.wgsl. */
const LANES = 256;
const UNIT = 8;
/** Work enough for a thread to outweigh the barriers of its team. */
const UNITS_PER_THREAD = 4;
const MAX_SCORE_BYTES = 2 ** 30;

export interface Unfused {
  scores: Op;
  values: Op;
  softmax: GPUComputePipeline;
  /** The heads are taken in slices, so that their scores fit a binding. */
  slices: number;
  workgroups: number;
  scoreBytes: number;
}

export async function compileUnfused(context: Context, item: AttentionCase): Promise<Unfused> {
  const { device } = context;
  const { dtype, queries, keys, headSize } = item;
  const kvHeads = kvHeadsOf(item);
  // The heads that share keys are rows of one product, which then reads those keys once.
  const rows = (item.heads / kvHeads) * queries;
  const units = Math.ceil(keys / UNIT);
  const stride = UNIT * units;
  const team = Math.min(LANES, 2 ** Math.ceil(Math.log2(Math.ceil(units / UNITS_PER_THREAD))));

  const { maxStorageBufferBindingSize, maxComputeWorkgroupsPerDimension } = device.limits;
  const bytesOf = (heads: number) => heads * rows * stride * (dtype === "f16" ? 2 : 4);
  const workgroupsOf = (heads: number) => Math.ceil((heads * rows * team) / LANES);
  const fits = (heads: number) =>
    bytesOf(heads) <= Math.min(MAX_SCORE_BYTES, maxStorageBufferBindingSize) &&
    workgroupsOf(heads) <= maxComputeWorkgroupsPerDimension;
  let heads = kvHeads;
  while (heads > 1 && (kvHeads % heads !== 0 || !fits(heads))) --heads;

  const strides = [rows * stride, stride, 1];
  const b = { dtype, shape: [heads, keys, headSize] };
  const problems = {
    scores: {
      op: "matmul",
      a: { dtype, shape: [heads, rows, headSize] },
      b,
      transB: true,
      epilogue: { alpha: headSize ** -0.5 },
      out: { strides },
    },
    values: { op: "matmul", a: { dtype, shape: [heads, rows, keys], strides }, b },
  } satisfies Record<string, Matmul>;
  const constants = {
    IS_F16: Number(dtype === "f16"),
    IS_CAUSAL: Number(item.causal ?? false),
    ROWS: heads * rows,
    QUERIES: queries,
    KEYS: keys,
    TEAM: team,
  };
  const module = device.createShaderModule({ code: softmaxSource });
  const [products, softmax] = await Promise.all([
    context.compileAll(problems),
    device.createComputePipelineAsync({ layout: "auto", compute: { module, constants } }),
  ]);
  return {
    ...products,
    softmax,
    slices: kvHeads / heads,
    workgroups: workgroupsOf(heads),
    scoreBytes: bytesOf(heads),
  };
}

export function bindUnfused(device: GPUDevice, unfused: Unfused, inputs: AttentionInputs) {
  const { softmax, slices, workgroups } = unfused;
  const q = upload(device, "q", inputs.q.data);
  const k = upload(device, "k", inputs.k.data);
  const v = upload(device, "v", inputs.v.data);
  const out = createStorage(device, "out", q.size);
  const scores = createStorage(device, "scores", unfused.scoreBytes);
  const bindGroup = device.createBindGroup({
    layout: softmax.getBindGroupLayout(0),
    entries: [{ binding: 0, resource: { buffer: scores } }],
  });
  const normalize: Command = {
    encode(pass) {
      pass.setPipeline(softmax);
      pass.setBindGroup(0, bindGroup);
      pass.dispatchWorkgroups(workgroups);
    },
  };
  const bySlice = Array.from({ length: slices }, (_, slice) => {
    const part = (buffer: GPUBuffer) => ({ buffer, offset: (slice * buffer.size) / slices });
    return [
      unfused.scores.bind({ a: part(q), b: part(k), out: scores }),
      unfused.values.bind({ a: scores, b: part(v), out: part(out) }),
    ] as const;
  });
  const commands = bySlice.flatMap(([first, second]): Command[] => [first, normalize, second]);
  return {
    out,
    kernels: bySlice[0]?.map(({ kernel }) => kernel).join(" and ") ?? "",
    encode(pass: GPUComputePassEncoder) {
      for (const command of commands) command.encode(pass);
    },
    destroy() {
      for (const command of commands) command.destroy?.();
      for (const buffer of [q, k, v, out, scores]) buffer.destroy();
    },
  };
}
