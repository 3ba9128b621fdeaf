// All that the decoder compiles: wgemm's products and attention, and two shaders of its own.
import { type CompileJob, type Context, type Matmul, upTo } from "wgemm";
import type { Config } from "./config.ts";
import type { Progress } from "./files.ts";
import { compileShader } from "./gpu.ts";
import norm from "./shaders/norm.wgsl?raw";
import rope from "./shaders/rope.wgsl?raw";
import type { Matrix, Weights } from "./weights.ts";

/** The most tokens in one pass. A longer prompt takes several. */
export const CHUNK = 64;

export async function compileKernels(
  context: Context,
  config: Config,
  weights: Weights,
  capacity: number,
  progress: Progress,
) {
  const { width, mlpWidth, heads, kvHeads, headSize } = config;
  const qWidth = heads * headSize;
  const qkvWidth = qWidth + 2 * kvHeads * headSize;
  // The sizes that kernels are chosen for: decoding, and a prompt.
  const typical = [1, CHUNK];

  const product = ({ parts: [{ stored, options }], inputs, outputs }: Matrix): Matmul => ({
    op: "matmul",
    a: { shape: [upTo(CHUNK), inputs] },
    // The weights are read as the file has them: `options` names their blocks, or transposes floats.
    b: { dtype: stored.dtype, shape: [outputs, stored.shape[1]] },
    ...options,
    constantB: true,
  });
  const jobs: Record<string, CompileJob> = {};
  const linear = (matrix: Matrix, more: Partial<Matmul>): void => {
    const typicalSizes = typical.map((tokens) => ({ a: { shape: [tokens, matrix.inputs] } }));
    jobs[matrix.label] = { problem: { ...product(matrix), ...more }, options: { typicalSizes } };
  };
  // These write some of the columns of longer rows.
  const within = (rowLength: number, { column }: Matrix) => ({
    out: { strides: [rowLength, 1], alignment: column % 4 ? 4 : 16 },
  });
  // The output is also the addend, so these products add to the residual stream in place.
  const residual = {
    epilogue: { addend: { shape: [upTo(CHUNK), width], sharesOutputBuffer: true } },
  };

  const swiglu = { gated: "halves", epilogue: { activation: "silu" } } as const;
  for (const { qkv, output, gateUp, down } of weights.layers) {
    for (const matrix of qkv) linear(matrix, within(qkvWidth, matrix));
    linear(output, residual);
    linear(down, residual);
    if (gateUp.length === 1) {
      linear(gateUp[0], swiglu);
      continue;
    }
    // Gates of another type than their values take two products, which a third then gates. That
    // one multiplies zeros, and has their results as its addend.
    for (const matrix of gateUp) linear(matrix, within(2 * mlpWidth, matrix));
    jobs.gating = {
      op: "matmul",
      a: { shape: [upTo(CHUNK), 1] },
      b: { shape: [1, 2 * mlpWidth] },
      gated: "halves",
      epilogue: { ...swiglu.epilogue, addend: { shape: [upTo(CHUNK), 2 * mlpWidth] } },
    };
  }
  // It reads one row of many, so its offset is only known to be a multiple of the rows' length.
  jobs.head = { ...product(weights.head), a: { shape: [1, width], alignment: width % 4 ? 4 : 16 } };

  const cache = { shape: [1, kvHeads, capacity, headSize] };
  jobs.attention = {
    problem: {
      op: "attention",
      // The strides read the queries where the products left them, and write a row a token.
      q: { shape: [1, heads, upTo(CHUNK), headSize], strides: [0, headSize, qkvWidth, 1] },
      out: { strides: [0, headSize, qWidth, 1] },
      k: cache,
      v: cache,
      // The GPU reads how much of the cache is filled. The queries are its last tokens.
      kvLengths: { dtype: "i32", shape: [1] },
      causal: true,
    },
    options: {
      typicalSizes: typical.map((tokens) => ({ q: { shape: [1, heads, tokens, headSize] } })),
    },
  };

  progress("Compiling", 0);
  const ops = await context.compileAll(jobs, {
    onProgress: ({ done, total }) => progress("Compiling", done / total),
  });
  const { device } = context;
  const shaders = {
    norm: await compileShader(device, norm, { WIDTH: width, EPSILON: config.epsilon }),
    rope: await compileShader(device, rope, {
      HEADS: heads,
      KV_HEADS: kvHeads,
      HEAD_SIZE: headSize,
      CAPACITY: capacity,
      NEIGHBOURS: Number(config.gguf),
    }),
  };
  return { ops, shaders };
}
