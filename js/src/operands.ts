// The operands that callers give to `bind`.
import { checkFields, fieldsOf, refuse } from "./error.js";
import { Usage } from "./gpu.js";
import type { Placement, Sizes } from "./plan.js";
import { type BoundOperands, boundSlots } from "./problem.js";
import type { SlotBuffers } from "./stage.js";

/** An operand on the device. Its buffer needs STORAGE usage. A `GPUBufferBinding` is one. */
export interface BufferView extends Sizes {
  buffer: GPUBuffer;
  /** In bytes. */
  offset?: number | undefined;
  /** The bytes from `offset` on that it may take. Defaults to all. */
  size?: number | undefined;
}

/** Constant weights in the layout that the kernels read fastest. Pass them to `bind` as b. */
export interface PackedWeights {
  /** Yours to destroy, once no operation that is bound to it will be submitted again. */
  readonly buffer: GPUBuffer;
  /** Names the layout. Any operation whose planner has the same `packing` can take them. */
  readonly packing: number;
}

/** A bare buffer stands for `{ buffer }`. */
export type Operand = GPUBuffer | BufferView | PackedWeights;

/** One of b's buffers, with `rowsPerBuffer`. */
type Part = GPUBuffer | Omit<BufferView, keyof Sizes>;

/** What `bind` takes. With `rowsPerBuffer`, b is a list of buffers in the order of their rows. */
export type BindOperands = Omit<BoundOperands<Operand>, "b"> & {
  b?: Operand | readonly Part[] | undefined;
};

const partFields = fieldsOf<Exclude<Part, GPUBuffer>>({ buffer: 0, offset: 0, size: 0 });
const viewFields = fieldsOf<BufferView & PackedWeights>({
  buffer: 0,
  offset: 0,
  size: 0,
  shape: 0,
  strides: 0,
  packing: 0,
});

export function isBuffer(value: unknown): value is GPUBuffer {
  return typeof (value as GPUBuffer | undefined)?.mapAsync === "function";
}

export interface Placed {
  /** What the planner needs to know. */
  placements: BoundOperands<Placement>;
  buffers: SlotBuffers;
}

export function placementOf(view: BufferView & Partial<PackedWeights>, id: number): Placement {
  const { buffer, offset, size, shape, strides, packing } = view;
  const storageUsage = (buffer.usage & Usage.STORAGE) !== 0;
  return {
    buffer: id,
    bufferBytes: buffer.size,
    storageUsage,
    offset,
    size,
    shape,
    strides,
    packing,
  };
}

export function isList(operand: unknown): operand is readonly Part[] {
  return Array.isArray(operand);
}

function viewOf(name: string, operand: Operand, fields: readonly string[]): BufferView {
  if (isBuffer(operand)) return { buffer: operand };
  if (!isBuffer(operand?.buffer)) refuse(name, operand, "a GPUBuffer, or { buffer } with one");
  checkFields(name, operand, fields);
  return operand;
}

export function partsOf(list: readonly Part[]): BufferView[] {
  return Array.from(list, (part, index) => viewOf(`b[${index}]`, part, partFields));
}

/** Gives each buffer a number, which is the same wherever it appears. */
function idOf(buffer: GPUBuffer, seen: Map<GPUBuffer, number>): number {
  const id = seen.get(buffer) ?? seen.size + 1;
  seen.set(buffer, id);
  return id;
}

export function place(operands: BindOperands): Placed {
  checkFields("operands", operands, boundSlots);
  const placements: BoundOperands<Placement> = {};
  const buffers: SlotBuffers = {};
  const seen = new Map<GPUBuffer, number>();
  for (const slot of boundSlots) {
    const operand = operands[slot];
    if (!operand) continue;
    if (slot === "b" && isList(operand)) {
      const views = partsOf(operand);
      buffers.parts = views.map(({ buffer }) => buffer);
      placements.b = { parts: views.map((view) => placementOf(view, idOf(view.buffer, seen))) };
      continue;
    }
    const view = viewOf(slot, operand as Operand, viewFields);
    buffers[slot] = view.buffer;
    placements[slot] = placementOf(view, idOf(view.buffer, seen));
  }
  return { placements, buffers };
}
