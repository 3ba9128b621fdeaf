// The network. Every step is bound to its buffers once; a token then only records the steps.
import type { Context, Operands, ResizableOp, Sizes } from "wgemm";
import type { Config } from "./config.ts";
import { buildEmbedding } from "./embedding.ts";
import type { Progress } from "./files.ts";
import { allocate, checked, readBack, type Step, submit, upload } from "./gpu.ts";
import { CHUNK, compileKernels } from "./kernels.ts";
import { readFloats, type Tensor } from "./tensor.ts";
import { loadMatrix, type Matrix, type Weights } from "./weights.ts";

/**
 * Puts the tokens in the cache from `position` on, and gives the logits of the one to follow. They
 * must fit the cache. Whatever it held from there on is forgotten.
 */
export type Decoder = (tokens: number[], position: number) => Promise<Float32Array>;

/** Made on the host, because WGSL's sine and cosine need not be accurate beyond pi. */
function rotationTable(frequencies: number[], positions: number): Float32Array<ArrayBuffer> {
  return Float32Array.from({ length: positions * frequencies.length * 2 }, (_, i) => {
    const pair = i >> 1;
    const angle = Math.floor(pair / frequencies.length) * frequencies[pair % frequencies.length];
    return i % 2 === 0 ? Math.cos(angle) : Math.sin(angle);
  });
}

/** Resizes only when the number of tokens changes, and so never while decoding. */
function resizing(bound: ResizableOp, sizesFor: (tokens: number) => Operands<Sizes>): Step {
  let current = CHUNK;
  return (pass, tokens) => {
    if (tokens !== current) bound.resize(sizesFor(tokens));
    current = tokens;
    bound.encode(pass);
  };
}

/** `capacity` is the most tokens that the cache holds. */
export async function buildDecoder(
  context: Context,
  config: Config,
  weights: Weights,
  capacity: number,
  progress: Progress,
): Promise<Decoder> {
  const { device } = context;
  const { width, mlpWidth, heads, kvHeads, headSize } = config;
  const { ops, shaders } = await compileKernels(context, config, weights, capacity, progress);

  // Activations are f32, with a row for each token. All layers share them, and the scratch.
  const floats = (label: string, count: number) => allocate(device, label, 4 * count);
  const stream = floats("the residual stream", CHUNK * width);
  const normed = floats("normed", CHUNK * width);
  const qkv = floats("qkv", CHUNK * (heads + 2 * kvHeads) * headSize);
  const attended = floats("attended", CHUNK * heads * headSize);
  const gated = floats("gated", CHUNK * mlpWidth);
  const logits = floats("logits", config.vocabulary);
  const kvLengths = allocate(device, "the cache's length", 4);
  const rotations = upload(device, "rotations", rotationTable(config.frequencies, capacity));
  const scratchBytes = Math.max(4, ...Object.values(ops).map((op) => op.scratchBytes()));
  const scratch = allocate(device, "scratch", scratchBytes);

  async function norm(gains: Tensor): Promise<Step> {
    return shaders.norm(stream, upload(device, "gains", await readFloats(gains)), normed);
  }

  /** A product into the residual stream is added to it. */
  async function linear(matrix: Matrix, input: GPUBuffer, out: GPUBuffer): Promise<Step> {
    const op = ops[matrix.label];
    const b = await loadMatrix(device, op, matrix);
    const operandsFor = (tokens: number) => ({
      a: { buffer: input, shape: [tokens, matrix.inputs] },
      addend: out === stream ? { buffer: stream, shape: [tokens, width] } : undefined,
    });
    const rest = { b, out: { buffer: out, offset: 4 * matrix.column }, scratch };
    return resizing(op.bindResizable({ ...operandsFor(CHUNK), ...rest }), operandsFor);
  }

  /** One product, unless the gates and their values have different types. */
  async function swiglu([first, second]: Matrix[]): Promise<Step[]> {
    if (!second) return [await linear(first, normed, gated)];
    const both = floats("gates and values", CHUNK * 2 * mlpWidth);
    const zeros = floats("zeros", Math.max(CHUNK, 2 * mlpWidth));
    const operandsFor = (tokens: number) => ({
      a: { buffer: zeros, shape: [tokens, 1] },
      addend: { buffer: both, shape: [tokens, 2 * mlpWidth] },
    });
    const bound = ops.gating.bindResizable({
      ...operandsFor(CHUNK),
      b: zeros,
      out: gated,
      scratch,
    });
    const products = [await linear(first, normed, both), await linear(second, normed, both)];
    return [...products, resizing(bound, operandsFor)];
  }

  function attention(k: GPUBuffer, v: GPUBuffer): Step {
    const operandsFor = (tokens: number) => ({
      q: { buffer: qkv, shape: [1, heads, tokens, headSize] },
    });
    const operands = { ...operandsFor(CHUNK), k, v, kvLengths, out: attended, scratch };
    return resizing(ops.attention.bindResizable(operands), operandsFor);
  }

  const embed = await buildEmbedding(context, weights.embedding, stream);
  const steps: Step[] = [];
  for (const [index, layer] of weights.layers.entries()) {
    progress("Loading weights", index / config.layers);
    const keys = floats("the cache's keys", kvHeads * capacity * headSize);
    const values = floats("the cache's values", kvHeads * capacity * headSize);
    steps.push(await norm(layer.attentionNorm));
    for (const matrix of layer.qkv) steps.push(await linear(matrix, normed, qkv));
    steps.push(
      shaders.rope(kvLengths, rotations, qkv, keys, values),
      attention(keys, values),
      await linear(layer.output, attended, stream),
      await norm(layer.mlpNorm),
      ...(await swiglu(layer.gateUp)),
      await linear(layer.down, gated, stream),
    );
  }
  steps.push(await norm(weights.norm));
  const b = await loadMatrix(device, ops.head, weights.head);
  progress("Loading weights", 1);

  async function run(tokens: number[], position: number): Promise<void> {
    await embed(tokens);
    device.queue.writeBuffer(kvLengths, 0, Int32Array.of(position + tokens.length));
    submit(device, (pass) => {
      for (const step of steps) step(pass, tokens.length);
    });
  }

  return (tokens, position) =>
    checked(device, async () => {
      for (let done = 0; done < tokens.length; done += CHUNK) {
        await run(tokens.slice(done, done + CHUNK), position + done);
      }
      // Only the last token needs logits. Binding is cheap enough to do for each.
      const a = { buffer: normed, offset: ((tokens.length - 1) % CHUNK) * width * 4 };
      const head = ops.head.bind({ a, b, out: logits, scratch });
      submit(device, (pass) => head.encode(pass));
      head.destroy();
      return readBack(device, logits);
    });
}
