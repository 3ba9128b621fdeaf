import type { Binding } from "./binding.js";
import { labelled, refuseDestroyed } from "./error.js";
import type { Sizes } from "./plan.js";
import type { DType, Operands, Shape } from "./problem.js";

/**
 * An operation at one size on particular buffers. Any number can share a submit, and one may be
 * dropped before that submit.
 */
export class BoundOp {
  /** Begins with the name of the family that runs. */
  readonly kernel: string;
  readonly outShape: Shape;
  readonly outDType: DType;
  /** A long product has several dispatches, each of which stays under a GPU's watchdog. */
  readonly dispatchCount: number;
  #binding: Binding | undefined;

  /** @internal */
  constructor(binding: Binding) {
    const { kernel, outShape, outDType, dispatches } = binding.stage;
    this.kernel = kernel;
    this.outShape = [...outShape];
    this.outDType = outDType;
    this.dispatchCount = dispatches.length;
    this.#binding = binding;
  }

  /** @internal */
  protected get binding(): Binding {
    return this.#binding ?? refuseDestroyed("this BoundOp");
  }

  /**
   * Sets the pass's pipeline and bind group 0, and dispatches. Allocates and compiles nothing.
   *
   * @param dispatch Only this one, so that they can be submitted one by one, in order. An index
   * past the end encodes nothing.
   */
  encode(pass: GPUComputePassEncoder, dispatch?: number): void {
    this.binding.encode(pass, dispatch);
  }

  /**
   * Gives back what `bind` took without waiting for the garbage collector. Call it after the last
   * submit that holds this operation. The caller's buffers are left alone.
   */
  destroy(): void {
    this.#binding?.destroy();
    this.#binding = undefined;
  }

  [Symbol.dispose](): void {
    this.destroy();
  }
}

/** A bound operation whose varying sizes can change. */
export class ResizableOp extends BoundOp {
  /**
   * Takes the shapes and strides that `bind` would need, and returns the output's shape. It makes
   * no buffer and no bind group, with the rare exceptions in docs/engines.md. What has been encoded
   * keeps its sizes, submitted or not. After an error the sizes are as before.
   */
  resize(sizes: Operands<Sizes>): Shape {
    const { binding } = this;
    try {
      binding.resize(sizes);
    } catch (error) {
      throw labelled(binding.label, error);
    }
    const { kernel, outShape, dispatches } = binding.stage;
    Object.assign(this, { kernel, outShape: [...outShape], dispatchCount: dispatches.length });
    return this.outShape;
  }
}
