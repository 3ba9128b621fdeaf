// Runs the core's probes, for the sweep and for calibration.

import type { Compiler } from "./compiler.js";
import { WgemmError } from "./error.js";
import { type Gpu, Usage } from "./gpu.js";
import { compilePipeline, type Pipeline } from "./pipeline.js";
import type { Shader } from "./plan.js";
import type { Recorder } from "./stopwatch.js";
import { Buffers } from "./transfer.js";

/** As in src/tune/calibrate.h. */
export interface ProbeRun {
  shader: number;
  workgroups: number;
  rounds: number;
  dispatches: number;
  bufferBytes: number;
}

type Probe = Pipeline & { hasRounds: boolean; data?: GPUBuffer };

export class ProbeBench {
  readonly #gpu: Gpu;
  readonly #probes: (Probe | undefined)[];
  readonly #buffers: Buffers;
  #rounds: GPUBuffer | undefined;

  private constructor(gpu: Gpu, probes: (Probe | undefined)[]) {
    this.#gpu = gpu;
    this.#probes = probes;
    this.#buffers = new Buffers(gpu.device);
  }

  /** The pipelines stay out of any context, and the buffers last until `body` settles. */
  static async with<T>(
    { gpu, pools }: Compiler,
    shaders: Shader[],
    body: (bench: ProbeBench) => Promise<T>,
  ): Promise<T> {
    pools.throwIfDestroyed();
    const compile = async (shader: Shader) => {
      const compiled = await compilePipeline(gpu, shader);
      const hasRounds = shader.bindings.length > 1;
      return "pipeline" in compiled ? { ...compiled, hasRounds } : undefined;
    };
    const bench = new ProbeBench(gpu, await Promise.all(shaders.map(compile)));
    try {
      return await body(bench);
    } finally {
      bench.#buffers.destroy();
    }
  }

  /**
   * Nothing if the shader did not compile, or if its buffer finds no memory and `mayLackMemory`.
   * Valid until the next.
   */
  async prepare(run: ProbeRun, mayLackMemory = true): Promise<Recorder | undefined> {
    const probe = this.#probes[run.shader];
    if (!probe) return undefined;
    try {
      const group = await this.#gpu.checked(() => this.#bind(probe, run));
      return (pass) => {
        pass.setPipeline(probe.pipeline);
        pass.setBindGroup(0, group);
        for (let i = 0; i < run.dispatches; i++) pass.dispatchWorkgroups(run.workgroups);
      };
    } catch (error) {
      if (!(mayLackMemory && error instanceof WgemmError && error.code === "out-of-memory"))
        throw error;
      this.#probes[run.shader] = undefined;
      return undefined;
    }
  }

  #bind(probe: Probe, { rounds, bufferBytes }: ProbeRun): GPUBindGroup {
    const { device } = this.#gpu;
    if (probe.data?.size !== bufferBytes) {
      probe.data = this.#buffers.create("probe", bufferBytes, Usage.STORAGE);
    }
    this.#rounds ??= this.#buffers.create("rounds", 4, Usage.UNIFORM | Usage.COPY_DST);
    device.queue.writeBuffer(this.#rounds, 0, Uint32Array.of(rounds));
    const buffers = probe.hasRounds ? [probe.data, this.#rounds] : [probe.data];
    const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
    return device.createBindGroup({ layout: probe.layout, entries });
  }
}
