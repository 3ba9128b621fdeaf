// Compiling wgemm's problems.
import { type AnyProblem, type Context, type Op, type Operands, type Sizes, upTo } from "wgemm";
import { createStorage } from "./gpu.ts";
import { type Model, matrixShapes, type Projection } from "./model.ts";
import {
  attentionByGpuLength,
  attentionByHostLength,
  attentionSizes,
  head,
  projection,
} from "./problems.ts";

export interface StartOptions {
  /** For each problem. */
  maxShaders: number;
  /** Start on each problem's first shader, while the better ones compile. */
  lazy: boolean;
  /** Neither of those, and no `typicalSizes`: every shader that is the best at any size. */
  plainStart: boolean;
}

export type Products = Awaited<ReturnType<typeof compileProducts>>;

export function compileProducts(context: Context, model: Model, options: StartOptions) {
  const { maxShaders, lazy, plainStart } = options;
  const { chunk } = model;
  const at = (problem: AnyProblem, typicalSizes: Operands<Sizes>[]) =>
    plainStart ? problem : { problem, options: { typicalSizes } };
  function forTokenAndChunk(name: Projection) {
    const [, inputs] = matrixShapes(model)[name];
    const sizes = [1, chunk].map((rows) => ({ a: { shape: [rows, inputs] } }));
    return at(projection(model, name), sizes);
  }

  const firstChunk = attentionSizes(model, chunk, chunk);
  return context.compileAll(
    {
      qkv: forTokenAndChunk("qkv"),
      mix: forTokenAndChunk("mix"),
      gateUp: forTokenAndChunk("gateUp"),
      down: forTokenAndChunk("down"),
      promptAttention: at(attentionByHostLength(model, upTo(chunk)), [firstChunk]),
      head: head(model),
      attention: attentionByGpuLength(model),
    },
    plainStart ? {} : { label: "decoder", maxShaders, lazy },
  );
}

/** Operations run one after another, so one buffer serves them all. */
export function createScratch(device: GPUDevice, ops: Record<string, Op>): GPUBuffer {
  const needs = Object.values(ops).map((op) => op.scratchBytes());
  return createStorage(device, "scratch", Math.max(4, ...needs));
}
