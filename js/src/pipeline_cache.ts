// The pipelines of a context, by their shaders' sources.
import type { Gpu } from "./gpu.js";
import { compilePipeline, compilePipelineNow, type Pipeline } from "./pipeline.js";
import type { Failure, Shader } from "./plan.js";
import { Recent } from "./recent.js";

/** Operations keep their own pipelines, so this bounds only what is kept for later compiles. */
const RECENT_PIPELINES = 256;

interface Entry {
  verdict?: Promise<Pipeline | Failure>;
  /** What is known so far. */
  result?: Pipeline | Failure;
}

export class PipelineCache {
  /** How many have compiled. */
  count = 0;
  readonly #gpu: Gpu;
  readonly #entries = new Recent<Entry>(RECENT_PIPELINES);

  constructor(gpu: Gpu) {
    this.#gpu = gpu;
  }

  /** All who want one source share its pipeline, which has the label of the first. */
  compile(shader: Shader, label = ""): Promise<Pipeline | Failure> {
    const entry = this.#entries.findOrMake(shader.source, () => ({}));
    return (
      entry.verdict ?? this.#follow(shader, entry, compilePipeline(this.#gpu, named(shader, label)))
    );
  }

  /** The pipeline may yet turn out not to be valid. */
  compileNow(shader: Shader, label: string): Pipeline | Failure {
    const entry = this.#entries.findOrMake(shader.source, () => ({}));
    if (entry.result) return entry.result;
    const { pipeline, verdict } = compilePipelineNow(this.#gpu, named(shader, label));
    this.#settle(entry, pipeline);
    this.#follow(shader, entry, verdict);
    return pipeline;
  }

  clear(): void {
    this.#entries.clear();
  }

  #follow(shader: Shader, entry: Entry, verdict: Promise<Pipeline | Failure>) {
    entry.verdict = verdict;
    verdict.then(
      (result) => this.#settle(entry, result),
      () => this.#entries.delete(shader.source),
    );
    return verdict;
  }

  #settle(entry: Entry, result: Pipeline | Failure): void {
    this.count += Number("pipeline" in result) - Number("pipeline" in (entry.result ?? {}));
    entry.result = result;
  }
}

function named(shader: Shader, label: string): Shader {
  return label ? { ...shader, label: `${label}: ${shader.label}` } : shader;
}
