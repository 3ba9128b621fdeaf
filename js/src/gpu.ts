// WebGPU's faults, as errors.
import { type ErrorCode, WgemmError } from "./error.js";

// WebGPU's flags. In Node they are globals only if the program has installed them.
export const Usage = {
  MAP_READ: 1,
  COPY_SRC: 4,
  COPY_DST: 8,
  UNIFORM: 64,
  STORAGE: 128,
  QUERY_RESOLVE: 512,
} as const;
export const MAP_MODE_READ = 1;
export const STAGE_COMPUTE = 4;

/** The gravest first: a failed allocation makes every later use of the buffer invalid too. */
const scopes: [GPUErrorFilter, ErrorCode][] = [
  ["out-of-memory", "out-of-memory"],
  ["internal", "internal"],
  ["validation", "internal"],
];

/** WebGPU may refuse a call for a loss a little before it tells of the loss. */
const LOSS_NOTICE_MS = 200;

/** After this long, Firefox's own timer adds a tenth at most. */
const POLLING_MS = 1000;

/** The caller's device, watched. */
export class Gpu {
  /** One for each device, as `device.lost` keeps its listeners for as long as the device lives. */
  static readonly #all = new WeakMap<GPUDevice, Gpu>();

  readonly device: GPUDevice;
  /** How many buffers `watch` has found invalid. */
  failedAllocations = 0;
  #loss: GPUDeviceLostInfo | undefined;

  static of(device: GPUDevice): Gpu {
    const gpu = Gpu.#all.get(device) ?? new Gpu(device);
    Gpu.#all.set(device, gpu);
    return gpu;
  }

  private constructor(device: GPUDevice) {
    this.device = device;
    device.lost.then((info) => {
      this.#loss = info;
    });
  }

  throwIfLost(): void {
    if (!this.#loss) return;
    const { reason, message } = this.#loss;
    throw new WgemmError("device-lost", `the device is lost (${reason}): ${message}`);
  }

  /** For after WebGPU has refused something without saying why. */
  async throwIfLostSoon(): Promise<void> {
    await new Promise((resolve) => setTimeout(resolve, this.#loss ? 0 : LOSS_NOTICE_MS));
    this.throwIfLost();
  }

  /**
   * Waits for a mapping or for submitted work. Firefox looks for finished work only every 100 ms,
   * and at each submit, so there this makes empty submits meanwhile.
   */
  async wait<T>(pending: Promise<T>): Promise<T> {
    if (!/Firefox\//.test(globalThis.navigator?.userAgent ?? "")) return pending;
    let isSettled = false;
    const settled = Promise.allSettled([pending]).then(() => {
      isSettled = true;
    });
    const deadline = performance.now() + POLLING_MS;
    while (!isSettled && !this.#loss && performance.now() < deadline) {
      // The scopes' round trip sets the pace. A timer would be clamped to 4 ms, or in a hidden tab to 1 s.
      await Promise.race([settled, this.capture(() => this.device.queue.submit([])).error]);
    }
    return pending;
  }

  /**
   * Runs `body` and gives the first WebGPU error that it caused. The scopes are popped before this
   * returns, so they never interleave with the caller's, and neither sees the other's errors.
   */
  capture<T>(body: () => T): { value: T; error: Promise<WgemmError | undefined> } {
    for (const [filter] of scopes.toReversed()) this.device.pushErrorScope(filter);
    let value: T;
    let error: Promise<WgemmError | undefined>;
    try {
      value = body();
    } finally {
      error = this.#popScopes();
    }
    return { value, error };
  }

  /** Like `capture`, but rejects with the error, or if the device is lost. */
  async checked<T>(body: () => T): Promise<T> {
    const captured = this.capture(body);
    const error = await captured.error;
    this.throwIfLost();
    if (error) throw error;
    return captured.value;
  }

  /**
   * A failed allocation goes to the caller's error scope, and gives a buffer that is invalid for
   * good. An empty write, which needs COPY_DST, finds that out.
   */
  watch(buffer: GPUBuffer, onInvalid?: () => void): GPUBuffer {
    const write = () => this.device.queue.writeBuffer(buffer, 0, new Uint32Array(1), 0, 0);
    this.capture(write).error.then((error) => {
      if (!error) return;
      this.failedAllocations++;
      onInvalid?.();
    });
    return buffer;
  }

  async #popScopes(): Promise<WgemmError | undefined> {
    const errors = scopes.map(async ([, code]) => {
      const cause = await this.device.popErrorScope().catch((reason: Error) => reason);
      return cause ? new WgemmError(code, cause.message, { cause }) : undefined;
    });
    return (await Promise.all(errors)).find((error) => error);
  }
}
