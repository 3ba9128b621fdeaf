// Attention grows with the cache. These are the ways to tell wgemm of its length.
import type { BoundOp, BufferView, Op, ResizableOp } from "wgemm";
import type { Command } from "./gpu.ts";
import type { Model } from "./model.ts";
import { attentionSizes } from "./problems.ts";

type Operands = Record<"q" | "k" | "v", BufferView> & Record<"out" | "scratch", GPUBuffer>;
type Sizes = ReturnType<typeof attentionSizes<number>>;

export interface Attention {
  bind(operands: Operands): Command;
  /** Called before each step is encoded, with the cache's length after that step. */
  setLength?(length: number): void;
}

function withSizes({ q, k, v, ...others }: Operands, sizes: Sizes) {
  return { q: { ...q, ...sizes.q }, k: { ...k, ...sizes.k }, v: { ...v, ...sizes.v }, ...others };
}

/** For a chunk of the prompt, which runs once. */
export function atOneLength(op: Op, model: Model, count: number, length: number): Attention {
  const sizes = attentionSizes(model, count, length);
  return { bind: (operands) => op.bind(withSizes(operands, sizes)) };
}

/** The GPU reads the length, which argmax.wgsl advances. The host has nothing to do. */
export function byGpuLength(op: Op, kvLengths: BufferView): Attention {
  return { bind: (operands) => op.bind({ ...operands, kvLengths }) };
}

/** The host gives each length, and wgemm keeps its buffers and bind groups. */
export function byResizing(op: Op, model: Model): Attention {
  const longest = attentionSizes(model, 1, model.context);
  const all: ResizableOp[] = [];
  return {
    bind(operands) {
      const bound = op.bindResizable(withSizes(operands, longest));
      all.push(bound);
      return bound;
    },
    setLength(length) {
      const sizes = attentionSizes(model, 1, length);
      for (const bound of all) bound.resize(sizes);
    },
  };
}

/** The baseline: a `bind` for each length. It destroys the last, so a submit has only one step. */
export function byRebinding(op: Op, model: Model): Attention {
  const all: { operands: Operands; bound?: BoundOp }[] = [];
  return {
    bind(operands) {
      const entry: (typeof all)[number] = { operands };
      all.push(entry);
      return { encode: (pass) => entry.bound?.encode(pass), destroy: () => entry.bound?.destroy() };
    },
    setLength(length) {
      const sizes = attentionSizes(model, 1, length);
      for (const entry of all) {
        entry.bound?.destroy();
        entry.bound = op.bind(withSizes(entry.operands, sizes));
      }
    },
  };
}
