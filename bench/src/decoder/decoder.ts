// A Llama-style decoder with a KV cache and greedy sampling.
//
//   const decoder = await Decoder.create(context, model, weights, options);
//   const first = await decoder.readPrompt(prompt);
//   const step = decoder.bindStep();
//   const [second] = await decoder.generate(step, 1);
import type { Context } from "wgemm";
import { type Attention, atOneLength, byGpuLength } from "./attention.ts";
import { createBuffers, LENGTH_OFFSET, U32 } from "./buffers.ts";
import { type Command, createStaging, readStaging } from "./gpu.ts";
import { bindHead, bindLayers, type Parts } from "./graph.ts";
import { compileKernels } from "./kernels.ts";
import type { Model } from "./model.ts";
import { compileProducts, createScratch, type StartOptions } from "./products.ts";
import { packWeights, type Weights } from "./weights.ts";

export interface Step {
  commands: Command[];
  attention?: Attention;
}

/** One call at a time: await each before the next. */
export class Decoder {
  readonly #staging: GPUBuffer;
  /** How many tokens the cache holds, once all that was submitted has run. */
  #cached = 0;

  private constructor(
    readonly device: GPUDevice,
    readonly parts: Parts,
  ) {
    this.#staging = createStaging(device, U32 * parts.model.context);
  }

  static async create(context: Context, model: Model, loaded: Weights, options: StartOptions) {
    const { device } = context;
    const compiling = Promise.all([
      compileKernels(device, model),
      compileProducts(context, model, options),
    ]);
    const buffers = createBuffers(device, model);
    const [kernels, products] = await compiling;
    const weights = model.format === "f16" ? packWeights(device, products, loaded) : loaded;
    const scratch = createScratch(device, products);
    return new Decoder(device, { model, products, kernels, weights, buffers, scratch });
  }

  /** After a lazy start: what is bound from then on has the best kernels. */
  async ready(): Promise<void> {
    await Promise.all(Object.values(this.parts.products).map((op) => op.ready));
  }

  /** Starts a new text, and gives the token that follows the prompt. */
  async readPrompt(prompt: Uint32Array<ArrayBuffer>): Promise<number> {
    const { model, products, buffers, scratch } = this.parts;
    const { queue } = this.device;
    const ops = { scores: products.promptScores, values: products.promptValues, scratch };
    this.#cached = 0;
    this.#checkRoom(prompt.length);
    queue.writeBuffer(buffers.tokens, 0, prompt);
    while (this.#cached < prompt.length) {
      const count = Math.min(model.chunk, prompt.length - this.#cached);
      const length = this.#cached + count;
      const commands = bindLayers(this.parts, count, atOneLength(ops, model, count, length));
      if (length === prompt.length) commands.push(...bindHead(this.parts, count));
      queue.writeBuffer(buffers.progress, 0, Uint32Array.of(this.#cached, length));
      this.submit({ commands }, 1, count);
      for (const command of commands) command.destroy?.();
    }
    const [token] = await this.#readTokens(1);
    return token as number;
  }

  /** Binds a step of one token. It serves at every position, of every text. */
  bindStep(attention = this.#attentionByGpuLength()): Step {
    const commands = [...bindLayers(this.parts, 1, attention), ...bindHead(this.parts, 1)];
    return { commands, attention };
  }

  /** The next `steps` tokens, by one submit and one read. */
  async generate(step: Step, steps: number): Promise<Uint32Array> {
    this.#checkRoom(steps);
    this.submit(step, steps, 1);
    return this.#readTokens(steps);
  }

  /** Goes on from this token, and not from the one that was given last. */
  replaceLast(token: number): void {
    const { tokens } = this.parts.buffers;
    this.device.queue.writeBuffer(tokens, U32 * this.#cached, Uint32Array.of(token));
  }

  /** Runs `steps` steps of `count` tokens each, and stages the tokens that they give. */
  submit({ commands, attention }: Step, steps: number, count: number): void {
    const encoder = this.device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    for (let i = 0; i < steps; ++i) {
      this.#cached += count;
      attention?.setLength?.(this.#cached);
      for (const command of commands) command.encode(pass);
    }
    pass.end();
    const first = this.#cached + 1 - steps;
    const { tokens } = this.parts.buffers;
    encoder.copyBufferToBuffer(tokens, U32 * first, this.#staging, 0, U32 * steps);
    this.device.queue.submit([encoder.finish()]);
  }

  async #readTokens(count: number): Promise<Uint32Array> {
    return new Uint32Array(await readStaging(this.#staging, U32 * count));
  }

  #attentionByGpuLength(): Attention {
    const { products, buffers, scratch } = this.parts;
    const { scores, values } = products;
    const length = { buffer: buffers.progress, offset: LENGTH_OFFSET };
    return byGpuLength({ scores, values, scratch }, length);
  }

  #checkRoom(count: number): void {
    const room = this.parts.model.context - this.#cached;
    if (count < 1 || count > room) {
      throw new RangeError(`${count} tokens were asked for; expected from 1 to ${room}`);
    }
  }
}
