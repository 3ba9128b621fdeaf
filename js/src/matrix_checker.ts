// Runs the known-answer products of src/api/matrix_check.h, once for each kind of matrix.

import type { Core } from "./core.js";
import { type Gpu, Usage } from "./gpu.js";
import { compilePipeline } from "./pipeline.js";
import type { DeviceCaps, Failure, Plan, Shader } from "./plan.js";
import { bindStage } from "./stage.js";
import { Buffers, readBack, runAndStage } from "./transfer.js";

interface KnownProduct {
  plan: Plan;
  a: number[];
  b: number[];
  expected: number[];
  failure: Failure;
}

async function runKnownProduct(gpu: Gpu, product: KnownProduct): Promise<Failure | undefined> {
  const { shaders, run } = product.plan;
  const pipeline = await compilePipeline(gpu, shaders[0] as Shader);
  // Matrices that cannot be checked are not used either.
  if ("needs" in pipeline) return pipeline;
  const buffers = new Buffers(gpu.device);
  try {
    const staging = await gpu.checked(() => {
      const a = buffers.upload("a", new Uint16Array(product.a));
      const b = buffers.upload("b", new Uint16Array(product.b));
      const out = buffers.create("out", run.outBytes, Usage.STORAGE | Usage.COPY_SRC);
      const bound = buffers.keep(bindStage(gpu.device, run, [pipeline], { a, b, out }));
      return runAndStage(gpu.device, bound, out, buffers);
    });
    const sums = new Float32Array(await readBack(gpu, staging, run.outBytes));
    const isRight = sums.every((sum, i) => Math.round(sum) === product.expected[i]);
    return isRight ? undefined : product.failure;
  } finally {
    buffers.destroy();
  }
}

/** The needs of every shader with subgroup matrices begin with this. */
const MATRIX_PREFIX = "subgroup_matrix";

export class MatrixChecker {
  readonly #gpu: Gpu;
  readonly #core: Core;
  readonly #caps: DeviceCaps;
  /** By the shaders' needs. */
  readonly #checks = new Map<string, Promise<Failure | undefined>>();
  readonly #passed = new Set<string>();

  constructor(gpu: Gpu, core: Core, caps: DeviceCaps) {
    this.#gpu = gpu;
    this.#core = core;
    this.#caps = caps;
  }

  /** Of the matrices that these shaders use. */
  async failuresOf(shaders: readonly Shader[]): Promise<Failure[]> {
    const kinds = shaders.map(({ needs }) => needs).filter((n) => n.startsWith(MATRIX_PREFIX));
    const failures = await Promise.all(kinds.map((needs) => this.#check(needs)));
    for (const needs of kinds.filter((_, i) => !failures[i])) this.#passed.add(needs);
    return failures.filter((failure) => failure !== undefined);
  }

  /** Whether all the matrices that these shaders use, if any, are known to be right. */
  hasPassed(shaders: readonly Shader[]): boolean {
    return shaders.every(
      ({ needs }) => !needs.startsWith(MATRIX_PREFIX) || this.#passed.has(needs),
    );
  }

  #check(needs: string): Promise<Failure | undefined> {
    const started = this.#checks.get(needs);
    if (started) return started;
    const core = this.#core;
    const products = core.exchange<KnownProduct[]>(
      [needs, this.#caps],
      core.exports.plannerKnownProducts,
    );
    const check = Promise.all(products.map((product) => runKnownProduct(this.#gpu, product))).then(
      (failures) => failures.find((failure) => failure),
    );
    this.#checks.set(needs, check);
    // An error is the device's and not the matrices', so the next compile tries again.
    check.catch(() => this.#checks.delete(needs));
    return check;
  }
}
