// All that the decoder compiles: wgemm's products and attention, and three shaders of its own.
import { type CompileJob, type Context, type FloatType, type Matmul, upTo } from "wgemm";
import type { Config } from "./config.ts";
import type { Progress } from "./files.ts";
import { compileShader } from "./gpu.ts";
import norm from "./shaders/norm.wgsl?raw";
import rope from "./shaders/rope.wgsl?raw";
import swiglu from "./shaders/swiglu.wgsl?raw";

/** The most tokens in one pass. A longer prompt takes several. */
export const CHUNK = 64;

export async function compileKernels(
  context: Context,
  config: Config,
  dtype: FloatType,
  capacity: number,
  progress: Progress,
) {
  const { width, mlpWidth, heads, kvHeads, headSize, vocabulary } = config;
  const qWidth = heads * headSize;
  const qkvWidth = qWidth + 2 * kvHeads * headSize;
  // The sizes that kernels are chosen for: decoding, and a prompt.
  const typical = [1, CHUNK];

  const product = (inputs: number, outputs: number): Matmul => ({
    op: "matmul",
    a: { shape: [upTo(CHUNK), inputs] },
    b: { dtype, shape: [outputs, inputs] },
    transB: true,
    constantB: true,
  });
  const linear = (inputs: number, outputs: number, more?: Partial<Matmul>): CompileJob => ({
    problem: { ...product(inputs, outputs), ...more },
    options: { typicalSizes: typical.map((tokens) => ({ a: { shape: [tokens, inputs] } })) },
  });
  // The output is also the addend, so these products add to the residual stream in place.
  const residual = {
    epilogue: { addend: { shape: [upTo(CHUNK), width], sharesOutputBuffer: true } },
  };

  const cache = { shape: [1, kvHeads, capacity, headSize] };
  const attention: CompileJob = {
    problem: {
      op: "attention",
      // The strides read the queries where the fused product left them, and write a row a token.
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
  const ops = await context.compileAll(
    {
      qkv: linear(width, qkvWidth),
      attention,
      output: linear(qWidth, width, residual),
      gateUp: linear(width, 2 * mlpWidth),
      down: linear(mlpWidth, width, residual),
      // It reads one row of many, so its offset is only known to be a multiple of the rows' length.
      head: {
        ...product(width, vocabulary),
        a: { shape: [1, width], alignment: width % 4 ? 4 : 16 },
      },
    },
    { onProgress: ({ done, total }) => progress("Compiling", done / total) },
  );
  const { device } = context;
  const shaders = {
    norm: await compileShader(device, norm, { WIDTH: width, EPSILON: config.epsilon }),
    swiglu: await compileShader(device, swiglu, { WIDTH: mlpWidth }),
    rope: await compileShader(device, rope, {
      HEADS: heads,
      KV_HEADS: kvHeads,
      HEAD_SIZE: headSize,
      CAPACITY: capacity,
    }),
  };
  return { ops, shaders };
}
