// Times many plans in one submit. It does not verify them, which the tests do: operands are parts
// of a few large buffers of random numbers, which all layers share.
import { randomFillSync } from "node:crypto";
import { globals } from "webgpu";
import { type Plan, type Shader, type Slot, toF16 } from "wgemm";
import type { ProductProblem } from "../problem.ts";

const { GPUBufferUsage: Usage } = globals as { GPUBufferUsage: Record<string, number> };
const usageOf = (...names: string[]) => names.reduce((all, name) => all | (Usage[name] ?? 0), 0);

export const BUFFER_BYTES = 384 << 20;
/** A prime, so that rows do not repeat. */
const PERIOD = 1_048_583;
/** As in `measure`, smaller weights stay in the cache. */
const LEAST_COLD_BYTES = 1 << 20;
const SAMPLE_SECONDS = 150e-6;
const MOST_RUNS = 20;
const MOST_QUERIES = 4096;
const STAGE_COMPUTE = 4;

export interface Timed {
  plan: Plan;
  estimatedSeconds: number;
}

/** Any two bytes are a small f16, because GGUF's blocks hold scales, and huge ones take a slow path. */
function randomCodes(words: number): Uint32Array<ArrayBuffer> {
  return randomFillSync(new Uint32Array(words)).map((word) => word & 0xafffafff);
}

export class PlanTimer {
  readonly #buffers = new Map<string, GPUBuffer>();
  readonly #pipelines = new Map<string, GPUComputePipeline>();
  readonly #queries: GPUQuerySet;
  /** Where the next run's weights begin. It goes round, so that they are never in the cache. */
  #cursor = 0;

  constructor(readonly device: GPUDevice) {
    this.#queries = device.createQuerySet({ type: "timestamp", count: MOST_QUERIES });
  }

  /** The seconds of one run of each: the faster of two samples, after one run to warm up. */
  async time(problem: ProductProblem, items: Timed[]): Promise<number[]> {
    const { device } = this;
    const bytes = items.length * 4 * 8;
    const resolved = device.createBuffer({
      size: bytes,
      usage: usageOf("QUERY_RESOLVE", "COPY_SRC"),
    });
    const staging = device.createBuffer({ size: bytes, usage: usageOf("MAP_READ", "COPY_DST") });
    const owned = [resolved, staging];

    device.pushErrorScope("validation");
    const encoder = device.createCommandEncoder();
    const counts = items.map(({ plan, estimatedSeconds }, index) => {
      const parameters = this.#upload(new Uint32Array(plan.run.parameters));
      owned.push(parameters);
      const runs = Math.min(Math.ceil(SAMPLE_SECONDS / estimatedSeconds), MOST_RUNS);
      this.#record(encoder.beginComputePass(), problem, plan, parameters, 1);
      for (const first of [4 * index, 4 * index + 2]) {
        const timestampWrites = {
          querySet: this.#queries,
          beginningOfPassWriteIndex: first,
          endOfPassWriteIndex: first + 1,
        };
        this.#record(
          encoder.beginComputePass({ timestampWrites }),
          problem,
          plan,
          parameters,
          runs,
        );
      }
      return runs;
    });
    encoder.resolveQuerySet(this.#queries, 0, 4 * items.length, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, staging, 0, bytes);
    const commands = encoder.finish();
    const error = await device.popErrorScope();
    if (error) throw new Error(error.message);

    device.queue.submit([commands]);
    await Promise.all([staging.mapAsync(1), device.queue.onSubmittedWorkDone()]);
    const stamps = new BigInt64Array(staging.getMappedRange().slice(0));
    for (const buffer of owned) buffer.destroy();
    const sample = (first: number) => Number((stamps[first + 1] ?? 0n) - (stamps[first] ?? 0n));
    return counts.map((runs, i) => (Math.min(sample(4 * i), sample(4 * i + 2)) * 1e-9) / runs);
  }

  #record(
    pass: GPUComputePassEncoder,
    problem: ProductProblem,
    plan: Plan,
    parameters: GPUBuffer,
    runs: number,
  ): void {
    const isWeights = problem.constantB || problem.b.dtype === "u8";
    const bound = plan.run.dispatches.flatMap(({ bindings }) => bindings);
    const ends = bound.map(({ slot, offset, size }) => (slot === "b" ? offset + size : 0));
    const weightBytes = Math.ceil(Math.max(...ends) / 4096) * 4096;
    const isCold = isWeights && weightBytes >= LEAST_COLD_BYTES;
    const bufferOf = (slot: Slot) => {
      if (slot === "parameters") return parameters;
      return this.#buffer(slot, (slot === "b" ? problem.b.dtype : problem.a.dtype) ?? "f32");
    };
    for (let run = 0; run < runs; run++) {
      if (this.#cursor + weightBytes > BUFFER_BYTES) this.#cursor = 0;
      const shift = isCold ? this.#cursor : 0;
      if (isCold) this.#cursor += weightBytes;
      for (const { shader, workgroups, bindings } of plan.run.dispatches) {
        const pipeline = this.#pipeline(plan.shaders[shader] as Shader);
        const entries = bindings.map(({ slot, offset, size }, binding) => ({
          binding,
          resource: {
            buffer: bufferOf(slot),
            offset: offset + (slot === "b" ? shift : slot === "scales" ? shift / 4 : 0),
            size,
          },
        }));
        const layout = pipeline.getBindGroupLayout(0);
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, this.device.createBindGroup({ layout, entries }));
        pass.dispatchWorkgroups(workgroups);
      }
    }
    pass.end();
  }

  #upload(words: Uint32Array<ArrayBuffer>): GPUBuffer {
    const usage = usageOf("UNIFORM", "STORAGE", "COPY_DST");
    const buffer = this.device.createBuffer({ size: words.byteLength, usage });
    this.device.queue.writeBuffer(buffer, 0, words);
    return buffer;
  }

  #buffer(slot: Slot, dtype: string): GPUBuffer {
    const isWritten = slot === "out" || slot === "scratch";
    const key = isWritten ? slot : `${slot} ${dtype}`;
    const known = this.#buffers.get(key);
    if (known) return known;
    const size = slot === "scales" || slot === "a" ? BUFFER_BYTES / 3 : BUFFER_BYTES;
    const buffer = this.device.createBuffer({ size, usage: usageOf("STORAGE", "COPY_DST") });
    this.#buffers.set(key, buffer);
    if (isWritten) return buffer;

    const floats = new Float32Array(4 * PERIOD).map(() => 2 * Math.random() - 1);
    const data = { f32: floats, f16: toF16(floats) }[dtype] ?? randomCodes(floats.length);
    const period = new Uint8Array(data.buffer);
    for (let at = 0; at < size; at += period.length) {
      this.device.queue.writeBuffer(buffer, at, period, 0, Math.min(period.length, size - at));
    }
    return buffer;
  }

  #pipeline({ source, bindings }: Shader): GPUComputePipeline {
    const known = this.#pipelines.get(source);
    if (known) return known;
    const { device } = this;
    const entries = bindings.map((type, binding) => ({
      binding,
      visibility: STAGE_COMPUTE,
      buffer: { type },
    }));
    const pipeline = device.createComputePipeline({
      layout: device.createPipelineLayout({
        bindGroupLayouts: [device.createBindGroupLayout({ entries })],
      }),
      compute: { module: device.createShaderModule({ code: source }), entryPoint: "main" },
    });
    this.#pipelines.set(source, pipeline);
    return pipeline;
  }
}
