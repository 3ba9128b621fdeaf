// The network. Every step is bound to its buffers once; a token then only records the steps.
import type { Context, Op, Operands, ResizableOp, Sizes } from "wgemm";
import type { Config } from "./config.ts";
import type { Progress } from "./files.ts";
import { allocate, checked, readBack, type Step, submit, upload } from "./gpu.ts";
import { CHUNK, compileKernels } from "./kernels.ts";
import { readValues, type Tensor } from "./safetensors.ts";
import { loadMatrix, type Weights } from "./weights.ts";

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
  const { ops, shaders } = await compileKernels(context, config, weights.dtype, capacity, progress);

  // Activations are f32, with a row for each token. All layers share them, and the scratch.
  const floats = (label: string, count: number) => allocate(device, label, 4 * count);
  const stream = floats("the residual stream", CHUNK * width);
  const normed = floats("normed", CHUNK * width);
  const qkv = floats("qkv", CHUNK * (heads + 2 * kvHeads) * headSize);
  const attended = floats("attended", CHUNK * heads * headSize);
  const gateUp = floats("gateUp", CHUNK * 2 * mlpWidth);
  const gated = floats("gated", CHUNK * mlpWidth);
  const logits = floats("logits", config.vocabulary);
  const kvLengths = allocate(device, "the cache's length", 4);
  const rotations = upload(device, "rotations", rotationTable(config.frequencies, capacity));
  const scratchBytes = Math.max(4, ...Object.values(ops).map((op) => op.scratchBytes()));
  const scratch = allocate(device, "scratch", scratchBytes);

  async function norm(gains: Tensor): Promise<Step> {
    return shaders.norm(stream, upload(device, "gains", await readValues(gains)), normed);
  }

  /** A product into the residual stream is added to it. */
  async function linear(op: Op, stack: Tensor[], input: GPUBuffer, out: GPUBuffer): Promise<Step> {
    const b = await loadMatrix(device, op, stack, weights.dtype);
    const operandsFor = (tokens: number) => ({
      a: { buffer: input, shape: [tokens, stack[0].shape[1]] },
      addend: out === stream ? { buffer: stream, shape: [tokens, width] } : undefined,
    });
    return resizing(op.bindResizable({ ...operandsFor(CHUNK), b, out, scratch }), operandsFor);
  }

  function attention(k: GPUBuffer, v: GPUBuffer): Step {
    const operandsFor = (tokens: number) => ({
      q: { buffer: qkv, shape: [1, heads, tokens, headSize] },
    });
    const operands = { ...operandsFor(CHUNK), k, v, kvLengths, out: attended, scratch };
    return resizing(ops.attention.bindResizable(operands), operandsFor);
  }

  const steps: Step[] = [];
  for (const [index, layer] of weights.layers.entries()) {
    progress("Loading weights", index / config.layers);
    const keys = floats("the cache's keys", kvHeads * capacity * headSize);
    const values = floats("the cache's values", kvHeads * capacity * headSize);
    steps.push(
      await norm(layer.attentionNorm),
      await linear(ops.qkv, layer.qkv, normed, qkv),
      shaders.rope(kvLengths, rotations, qkv, keys, values),
      attention(keys, values),
      await linear(ops.output, layer.output, attended, stream),
      await norm(layer.mlpNorm),
      await linear(ops.gateUp, layer.gateUp, normed, gateUp),
      shaders.swiglu(gateUp, gated),
      await linear(ops.down, layer.down, gated, stream),
    );
  }
  steps.push(await norm(weights.norm));
  const b = await loadMatrix(device, ops.head, weights.head, weights.dtype);
  progress("Loading weights", 1);

  async function run(tokens: number[], position: number): Promise<void> {
    // The embedding table stays in its file.
    const rows = tokens.map((id) => readValues(weights.embedding, id * width, (id + 1) * width));
    for (const [i, row] of (await Promise.all(rows)).entries()) {
      device.queue.writeBuffer(stream, i * row.byteLength, row);
    }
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
