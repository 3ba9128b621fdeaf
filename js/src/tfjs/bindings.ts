// The bound operations of one backend. TensorFlow.js recycles its buffers, so a model comes back to
// the same few sets of them. A bound operation holds nothing of their contents.
import type { BoundOp } from "../bound_op.js";
import { Gpu, Usage } from "../gpu.js";
import type { Op } from "../op.js";
import { createBuffer } from "../stage.js";
import type { Backend, TensorData } from "./internals.js";
import { flush } from "./pass.js";

const MOST_BOUND = 4096;

export interface Bindable {
  op: Op;
  /** The output's is the last. */
  slots: readonly string[];
  scratchBytes: number;
}

export class Bindings {
  readonly #backend: Backend;
  /** By the numbers of their buffers. */
  readonly #bound = new Map<Bindable, Map<string, BoundOp>>();
  #count = 0;
  readonly #numbers = new WeakMap<GPUBuffer, number>();
  #buffersSeen = 0;
  /** The context's scratch would give each binding of a long product a buffer of its own. */
  #scratch: GPUBuffer | undefined;
  readonly #gpu: Gpu;
  #failuresSeen = 0;

  constructor(backend: Backend) {
    this.#backend = backend;
    this.#gpu = Gpu.of(backend.device);
  }

  /** `operands` are in the order of the slots. */
  find(target: Bindable, operands: readonly TensorData[]): BoundOp {
    // What is bound to a buffer that found no memory would spoil every later submit.
    const { failedAllocations } = this.#gpu;
    if (failedAllocations !== this.#failuresSeen) this.clear();
    this.#failuresSeen = failedAllocations;
    let key = "";
    for (const { resource, external } of operands) {
      // The cache would keep a buffer alive that the user has dropped.
      if (external) return this.#bind(target, operands);
      key += `${this.#numberOf(resource)} `;
    }
    const known = this.#bound.get(target)?.get(key);
    if (known) return known;
    // Binding again takes microseconds, so it is not worth tracking which were used last.
    if (this.#count >= MOST_BOUND) this.#forgetAll();
    const bound = this.#bind(target, operands);
    this.#bound.set(target, (this.#bound.get(target) ?? new Map()).set(key, bound));
    this.#count++;
    return bound;
  }

  forget(target: Bindable): void {
    const all = this.#bound.get(target);
    if (!all) return;
    flush(this.#backend);
    for (const bound of all.values()) bound.destroy();
    this.#count -= all.size;
    this.#bound.delete(target);
  }

  /** Submits the work that still needs any of it, and gives it all back. */
  clear(): void {
    flush(this.#backend);
    this.#forgetAll();
    this.#scratch?.destroy();
    this.#scratch = undefined;
  }

  #forgetAll(): void {
    for (const target of this.#bound.keys()) this.forget(target);
  }

  #numberOf(buffer: GPUBuffer): number {
    const known = this.#numbers.get(buffer);
    if (known) return known;
    this.#numbers.set(buffer, ++this.#buffersSeen);
    return this.#buffersSeen;
  }

  #bind({ op, slots, scratchBytes }: Bindable, operands: readonly TensorData[]): BoundOp {
    const buffers: Record<string, GPUBuffer | undefined> = {};
    for (const [index, slot] of slots.entries()) buffers[slot] = operands[index]?.resource;
    if (scratchBytes > 0) buffers.scratch = this.#scratchOf(scratchBytes);
    return op.bind(buffers);
  }

  #scratchOf(bytes: number): GPUBuffer {
    if (this.#scratch && bytes <= this.#scratch.size) return this.#scratch;
    if (this.#scratch) this.clear();
    const { device } = this.#backend;
    // A power of two, so that sizes that grow step by step rarely allocate.
    const size = Math.min(2 ** Math.ceil(Math.log2(bytes)), device.limits.maxBufferSize);
    this.#scratch = this.#gpu.watch(
      createBuffer(device, "scratch", size, Usage.STORAGE | Usage.COPY_DST),
    );
    return this.#scratch;
  }
}
