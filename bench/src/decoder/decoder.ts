// A Llama-style decoder with a KV cache and greedy sampling.
//
//   const decoder = await Decoder.create(context, model, weights, options);
//   const first = await decoder.readPrompt(prompt);
//   const step = decoder.bindStep();
//   for await (const token of decoder.stream(step, 100)) console.log(token);
import type { Context } from "wgemm";
import { type Attention, atOneLength } from "./attention.ts";
import { createBuffers, U32 } from "./buffers.ts";
import { createStaging, readStaging } from "./gpu.ts";
import { bindHead, bindLayers, type Commands, type Parts, tokenAttention } from "./graph.ts";
import { compileKernels } from "./kernels.ts";
import type { Model } from "./model.ts";
import { compileProducts, createScratch, type StartOptions } from "./products.ts";
import { packWeights, type Weights } from "./weights.ts";

export interface Step {
  commands: Commands;
  attention?: Attention;
}

/** Commands in a first submit, so that an idle GPU starts while the rest is encoded. */
const HEAD_START = 22;

/** One call at a time: await each before the next. */
export class Decoder {
  /** The first is written next, while the other may still be read. */
  readonly #stagings: [GPUBuffer, GPUBuffer];
  /** How many tokens the cache holds, once all that was submitted has run. */
  #cached = 0;

  private constructor(
    readonly device: GPUDevice,
    readonly parts: Parts,
  ) {
    const bytes = U32 * parts.model.context;
    this.#stagings = [createStaging(device, bytes), createStaging(device, bytes)];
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
    const { model, products, buffers } = this.parts;
    const { queue } = this.device;
    this.#cached = 0;
    this.#checkRoom(prompt.length);
    queue.writeBuffer(buffers.tokens, 0, prompt);
    while (this.#cached < prompt.length) {
      const count = Math.min(model.chunk, prompt.length - this.#cached);
      const length = this.#cached + count;
      const attention = atOneLength(products.promptAttention, model, count, length);
      queue.writeBuffer(buffers.progress, 0, Uint32Array.of(this.#cached, length));
      // The GPU works on one layer while the next is bound.
      for (const layer of bindLayers(this.parts, count, attention)) this.#runOnce(layer);
      this.#cached = length;
    }
    this.#runOnce(bindHead(this.parts), 1);
    const [token] = await this.#readTokens(1);
    return token as number;
  }

  /** Binds a step of one token. It serves at every position, of every text. */
  bindStep(attention = tokenAttention(this.parts)): Step {
    const commands = [...bindLayers(this.parts, 1, attention), bindHead(this.parts)].flat();
    return { commands, attention };
  }

  /** The next `steps` tokens, by one read. */
  async generate(step: Step, steps: number): Promise<Uint32Array> {
    this.#checkRoom(steps);
    this.submit(step, steps, HEAD_START);
    return this.#readTokens(steps);
  }

  /**
   * The next `steps` tokens, one by one. Each step is submitted before the token of the one before
   * it is read, so the GPU never waits for the host. A caller that stops early has cached one more.
   */
  async *stream(step: Step, steps: number): AsyncGenerator<number> {
    this.#checkRoom(steps);
    this.submit(step, 1);
    for (let left = steps - 1; left >= 0; --left) {
      const reading = this.#readTokens(1);
      if (left > 0) this.submit(step, 1);
      yield* await reading;
    }
  }

  /** Goes on from this token, and not from the one that was given last. */
  replaceLast(token: number): void {
    const { tokens } = this.parts.buffers;
    this.device.queue.writeBuffer(tokens, U32 * this.#cached, Uint32Array.of(token));
  }

  /**
   * Runs `steps` steps, and stages the tokens that they give. The first submit has `piece` commands,
   * and each later one twice as many as the last.
   */
  submit({ commands, attention }: Step, steps: number, piece = Infinity): void {
    let encoder = this.device.createCommandEncoder();
    let pass = encoder.beginComputePass();
    let room = piece;
    for (let i = 0; i < steps; ++i) {
      this.#cached++;
      attention?.setLength?.(this.#cached);
      for (const [, command] of commands) {
        command.encode(pass);
        if (--room > 0) continue;
        pass.end();
        this.device.queue.submit([encoder.finish()]);
        encoder = this.device.createCommandEncoder();
        pass = encoder.beginComputePass();
        piece *= 2;
        room = piece;
      }
    }
    pass.end();
    this.#finish(encoder, steps);
  }

  #runOnce(commands: Commands, newTokens = 0): void {
    const encoder = this.device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    for (const [, command] of commands) command.encode(pass);
    pass.end();
    this.#finish(encoder, newTokens);
    for (const [, command] of commands) command.destroy?.();
  }

  #finish(encoder: GPUCommandEncoder, newTokens: number): void {
    const first = this.#cached + 1 - newTokens;
    const { tokens } = this.parts.buffers;
    if (newTokens > 0) {
      encoder.copyBufferToBuffer(tokens, U32 * first, this.#stagings[0], 0, U32 * newTokens);
    }
    this.device.queue.submit([encoder.finish()]);
  }

  async #readTokens(count: number): Promise<Uint32Array> {
    const [written] = this.#stagings;
    this.#stagings.reverse();
    return new Uint32Array(await readStaging(written, U32 * count));
  }

  #checkRoom(count: number): void {
    const room = this.parts.model.context - this.#cached;
    if (count < 1 || count > room) {
      throw new RangeError(`${count} tokens were asked for; expected from 1 to ${room}`);
    }
  }
}
