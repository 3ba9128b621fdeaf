// The GPU memory that a context lends to its bound operations.
import { refuseDestroyed } from "./error.js";
import { type Gpu, Usage } from "./gpu.js";
import { ParameterPool } from "./parameter_pool.js";
import { createBuffer, PARAMETER_USAGE } from "./stage.js";

/** Up to here the scratch grows by doubling, so that a size that grows step by step rarely allocates. */
const MOST_DOUBLED_BYTES = 64 << 20;

export class Pools {
  readonly gpu: Gpu;
  readonly parameters: ParameterPool;
  #scratch: GPUBuffer | undefined;
  #isDestroyed = false;

  constructor(gpu: Gpu) {
    this.gpu = gpu;
    this.parameters = new ParameterPool(gpu.device.queue, (bytes) =>
      this.#create("parameters", bytes, PARAMETER_USAGE, () => this.parameters.clear()),
    );
  }

  /** The scratch that operations without one share, grown to at least this size. */
  scratch(bytes: number): GPUBuffer {
    const size = this.#scratch?.size ?? 0;
    if (this.#scratch && bytes <= size) return this.#scratch;
    const grown = Math.max(bytes, Math.min(2 * size, MOST_DOUBLED_BYTES));
    this.#scratch = this.#create("scratch", grown, Usage.STORAGE | Usage.COPY_DST, () => {
      this.#scratch = undefined;
    });
    return this.#scratch;
  }

  destroy(): void {
    this.#isDestroyed = true;
    for (const buffer of [...this.parameters.clear(), this.#scratch]) buffer?.destroy();
    this.#scratch = undefined;
  }

  throwIfDestroyed(): void {
    if (this.#isDestroyed) refuseDestroyed("the Context");
  }

  /** Later binds must not be given a buffer whose allocation has failed. */
  #create(name: string, bytes: number, usage: number, forget: () => void): GPUBuffer {
    return this.gpu.watch(createBuffer(this.gpu.device, name, bytes, usage), forget);
  }
}
