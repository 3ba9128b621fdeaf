// Attention's two products grow with the cache. These are the ways to tell wgemm of its length.
import type { BoundOp, Op, ResizableOp } from "wgemm";
import type { Command } from "./gpu.ts";
import type { Model } from "./model.ts";
import { attentionSizes, type Product } from "./problems.ts";

export interface AttentionOps extends Record<Product, Op> {
  scratch: GPUBuffer;
}

type Operands = Record<"a" | "b" | "out", GPUBuffer>;
type Sizes = ReturnType<typeof attentionSizes>[Product];

export interface Attention {
  bind(product: Product, operands: Operands): Command;
  /** Called before each step is encoded, with the cache's length after that step. */
  setLength?(length: number): void;
}

function withSizes({ a, b, out }: Operands, sizes: Sizes, scratch: GPUBuffer) {
  return { a: { buffer: a, ...sizes.a }, b: { buffer: b, ...sizes.b }, out, scratch };
}

/** For a chunk of the prompt, which runs once. */
export function atOneLength(
  ops: AttentionOps,
  model: Model,
  count: number,
  length: number,
): Attention {
  const sizes = attentionSizes(model, count, length);
  return {
    bind: (product, operands) =>
      ops[product].bind(withSizes(operands, sizes[product], ops.scratch)),
  };
}

/** The GPU reads the length, which argmax.wgsl advances. The host has nothing to do. */
export function byGpuLength(
  ops: AttentionOps,
  length: { buffer: GPUBuffer; offset: number },
): Attention {
  return {
    bind: (product, operands) => ops[product].bind({ ...operands, scratch: ops.scratch, length }),
  };
}

/** The host gives each length, and wgemm keeps its buffers and bind groups. */
export function byResizing(ops: AttentionOps, model: Model): Attention {
  const longest = attentionSizes(model, 1, model.context);
  const all: { product: Product; bound: ResizableOp }[] = [];
  return {
    bind(product, operands) {
      const bound = ops[product].bindResizable(withSizes(operands, longest[product], ops.scratch));
      all.push({ product, bound });
      return bound;
    },
    setLength(length) {
      const sizes = attentionSizes(model, 1, length);
      for (const { product, bound } of all) bound.resize(sizes[product]);
    },
  };
}

/** The baseline: a `bind` for each length. It destroys the last, so a submit has only one step. */
export function byRebinding(ops: AttentionOps, model: Model): Attention {
  const all: { product: Product; operands: Operands; bound?: BoundOp }[] = [];
  return {
    bind(product, operands) {
      const entry: (typeof all)[number] = { product, operands };
      all.push(entry);
      return { encode: (pass) => entry.bound?.encode(pass), destroy: () => entry.bound?.destroy() };
    },
    setLength(length) {
      const sizes = attentionSizes(model, 1, length);
      for (const entry of all) {
        const { product, operands, bound } = entry;
        bound?.destroy();
        entry.bound = ops[product].bind(withSizes(operands, sizes[product], ops.scratch));
      }
    },
  };
}
