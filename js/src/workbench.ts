// Random operands on the GPU, on which any number of kernels are verified and timed.

import type { BoundOp } from "./bound_op.js";
import type { Compiler } from "./compiler.js";
import type { Core } from "./core.js";
import { WgemmError } from "./error.js";
import { type Gpu, Usage } from "./gpu.js";
import { type AnyStridedTensor, verifyInPlace } from "./host.js";
import { snapshot } from "./json.js";
import type { Measurement } from "./measure.js";
import type { Op } from "./op.js";
import type { BindOperands, BufferView } from "./operands.js";
import type { Sizes, Verdict } from "./plan.js";
import {
  type AnyProblem,
  type BlockFormat,
  type DType,
  type Operands,
  operandSlots,
  slots,
} from "./problem.js";
import { bytesOf, viewAs } from "./tensor.js";
import { runsToFill, time } from "./timing.js";
import { Buffers, readBack, runAndStage, submitPass } from "./transfer.js";

type OperandSlot = (typeof operandSlots)[number];

export interface RandomOperand {
  dtype: DType;
  shape: number[];
  strides: number[];
  bytes: number;
  blockFormat?: BlockFormat;
}

/** As in src/tune/workload.h. */
export interface Workload {
  problem: AnyProblem;
  operands: Operands<RandomOperand> & { out: RandomOperand };
  copies: number;
  flops: number;
  bytes: number;
  hasLength: boolean;
  parts: [begin: number, end: number][];
}

/** Checks all of its arguments. */
export function workloadOf(
  { core, caps }: Compiler,
  problem: AnyProblem,
  {
    sizes = {},
    copies = 0,
    seconds = 0,
  }: { sizes?: Operands<Sizes>; copies?: number; seconds?: number },
): Workload {
  const request = [snapshot("problem", problem), snapshot("sizes", sizes), caps];
  return core.exchange(request, () => core.exports.workloadDescribe(copies, seconds));
}

function tensorOf({ dtype, shape, strides }: RandomOperand, bytes: ArrayBuffer): AnyStridedTensor {
  return { data: viewAs(dtype, bytes, new Uint8Array()), dtype, shape, strides };
}

function randomTensor(core: Core, slot: OperandSlot, operand: RandomOperand): AnyStridedTensor {
  core.sendJson(operand);
  core.check(core.exports.workloadPeriod(slots.indexOf(slot)));
  const period = core.textBytes();
  let bytes: Uint8Array<ArrayBuffer>;
  try {
    bytes = new Uint8Array(operand.bytes);
  } catch (cause) {
    throw new WgemmError("out-of-memory", `no memory for ${operand.bytes} bytes`, { cause });
  }
  for (let at = 0; at < bytes.length; at += period.length) {
    bytes.set(period.subarray(0, bytes.length - at), at);
  }
  return tensorOf(operand, bytes.buffer);
}

export class Workbench {
  readonly #gpu: Gpu;
  readonly #workload: Workload;
  readonly #buffers: Buffers;
  readonly #tensors: Operands<AnyStridedTensor> = {};
  readonly #sizes: Operands<Sizes> = {};
  readonly #copies: BindOperands[] = [];
  #lastRight: { op: Op; seconds: number } | undefined;

  private constructor({ gpu, core }: Compiler, workload: Workload) {
    this.#gpu = gpu;
    this.#workload = workload;
    this.#buffers = new Buffers(gpu.device);
    for (const slot of operandSlots) {
      const operand = workload.operands[slot];
      if (!operand) continue;
      this.#sizes[slot] = { shape: operand.shape, strides: operand.strides };
      if (slot !== "out") this.#tensors[slot] = randomTensor(core, slot, operand);
    }
  }

  /** The operands last until `body` settles. `op` is any for the problem, and packs its weights. */
  static async with<T>(
    compiler: Compiler,
    workload: Workload,
    op: Op,
    body: (bench: Workbench) => Promise<T>,
  ): Promise<T> {
    const bench = new Workbench(compiler, workload);
    try {
      while (bench.#copies.length < workload.copies) {
        await compiler.gpu.checked(() => bench.#addCopy(op));
      }
      return await body(bench);
    } finally {
      bench.#buffers.destroy();
    }
  }

  /** A wrong result is not timed. */
  async measure(op: Op, seconds: number, samples = 1024): Promise<Measurement> {
    const { problem, operands, flops, bytes } = this.#workload;
    const buffers = new Buffers(this.#gpu.device);
    try {
      const { bound, staging } = await this.#gpu.checked(() => {
        const { bound, out } = this.#bind(op, buffers);
        return { bound, staging: runAndStage(this.#gpu.device, bound[0] as BoundOp, out, buffers) };
      });
      const out = tensorOf(operands.out, await readBack(this.#gpu, staging, operands.out.bytes));
      const verification = await verifyInPlace(problem, { ...this.#tensors, out }, samples);
      let turn = 0;
      const timing = verification.passed
        ? await time(this.#gpu, (pass) => bound[turn++ % bound.length]?.encode(pass), seconds)
        : { seconds: 0, timestamps: false };
      if (verification.passed) this.#lastRight = { op, seconds: timing.seconds };
      const [{ kernel, resources }] = op.explain(this.#sizes) as [Verdict];
      return { kernel, verification, ...timing, flops, bytes, resources };
    } finally {
      buffers.destroy();
    }
  }

  /**
   * Repeats the kernel that was last found right until `pending` settles. A GPU that idles while
   * kernels compile lowers its clocks, by as much as four times.
   */
  async keepBusyUntil<T>(pending: Promise<T>): Promise<T> {
    if (!this.#lastRight) return pending;
    const { op, seconds } = this.#lastRight;
    const { device } = this.#gpu;
    let settled = false;
    Promise.allSettled([pending]).then(() => {
      settled = true;
    });
    const buffers = new Buffers(device);
    try {
      const [bound] = await this.#gpu.checked(() => this.#bind(op, buffers).bound);
      while (!settled) {
        await this.#gpu.checked(() => {
          submitPass(device, (pass) => {
            for (let run = runsToFill(20e-3, seconds, 512); run > 0; run--) bound?.encode(pass);
          });
        });
        await this.#gpu.wait(device.queue.onSubmittedWorkDone());
      }
    } finally {
      buffers.destroy();
    }
    return pending;
  }

  #addCopy(op: Op): void {
    const [first] = this.#copies;
    const copy = { ...first };
    const { parts } = this.#workload;
    for (const slot of first ? (["b", "scales", "zeroPoints", "k", "v"] as const) : operandSlots) {
      const data = this.#tensors[slot]?.data;
      if (!data) continue;
      if (slot === "b" && parts.length > 0) {
        copy.b = parts.map((range) => this.#buffers.upload(slot, bytesOf(data).subarray(...range)));
      } else {
        copy[slot] = { buffer: this.#buffers.upload(slot, data), ...this.#sizes[slot] };
      }
    }
    if (op.planner.packing) {
      const plain = copy.b as BufferView;
      const packed = submitPass(this.#gpu.device, (pass) => op.pack(pass, plain));
      this.#buffers.keep(packed.buffer);
      copy.b = packed;
      plain.buffer.destroy();
    }
    this.#copies.push(copy);
  }

  #bind(op: Op, buffers: Buffers): { bound: BoundOp[]; out: GPUBuffer } {
    // A new output, in which no earlier kernel has left a right result.
    const { bytes } = this.#workload.operands.out;
    const buffer = buffers.create("out", bytes, Usage.STORAGE | Usage.COPY_SRC);
    const out = { buffer, ...this.#sizes.out };
    const scratch = buffers.create("scratch", op.scratchBytes(this.#sizes), Usage.STORAGE);
    const whole = new Uint8Array(4).fill(0xff);
    const length = this.#workload.hasLength ? buffers.upload("length", whole) : undefined;
    const bound = this.#copies.map((copy) =>
      buffers.keep(op.bind({ ...copy, out, scratch, length })),
    );
    return { bound, out: buffer };
  }
}
