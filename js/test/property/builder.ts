// What all generated cases share: sizes that may vary, layouts, places and epilogues.
import {
  type Activation,
  type Dim,
  type DType,
  type Epilogue,
  type FloatType,
  lengthUpTo,
  type Output,
  type Tensor,
  upTo,
} from "wgemm";
import type { Case, Fill, InputSlot, Run, RunOperand } from "../corpus/case.ts";
import { elementBytes, extent, largest } from "../corpus/layout.ts";
import type { Random } from "./random.ts";

const RUNS = 3;
const OUTPUT_BUFFER = "arena";
const exactActivations: Activation[] = ["relu", "leaky-relu", "clip"];
const curvedActivations: Activation[] = [
  "sigmoid",
  "tanh",
  "gelu",
  "gelu-tanh",
  "silu",
  "hard-swish",
];

const droppableTerms = ["residual", "bias", "multiplier", "channelScale", "addend"] as const;

export type Float = FloatType | "bf16";

/** A size as the problem has it, and its value in each run. */
export interface Size {
  dim: Dim;
  values: number[];
}

export function fixed(size: number): Size {
  return { dim: size, values: Array(RUNS).fill(size) };
}

function varying(random: Random, dimOf: typeof upTo, max: number, min: number): Size {
  const step = max > 0 && max % 8 === 0 ? random.pick([1, 4, 8]) : 1;
  const draw = () => step * random.between(Math.ceil(min / step), max / step);
  return { dim: dimOf(max, step), values: [max, ...Array.from({ length: RUNS - 1 }, draw)] };
}

interface InputOptions {
  fill?: Fill;
  dense?: boolean;
  /** Weights to be packed, and lengths, have their own buffer and strides that do not vary. */
  constant?: boolean;
  /** In bytes. Defaults to one element. */
  leastAlignment?: number;
}

export class CaseBuilder {
  readonly #random: Random;
  readonly #runs: Partial<Run>[] = Array.from({ length: RUNS }, () => ({}));
  /** Small integers check indexing exactly; reals check rounding against the bound. */
  readonly #reals: boolean;
  readonly #mayVary: boolean;
  readonly #mayShare: boolean;
  /** It has a sequence of its own, so that the case is otherwise the same without a length. */
  readonly #lengthRandom: Random | undefined;
  readonly #floatTypes: readonly Float[];
  /** Whether epilogues may have more than a bias and an addend, and the input an activation. */
  hasFullEpilogues = false;
  /** Only split-K can bind all the operands of an epilogue at once. */
  mostTerms = Infinity;
  /** Whether all operands are dense. Images with their axes in another order cannot always be cut. */
  isDense = false;
  #aIsFloat = true;
  #length: Size | undefined;
  #exact: boolean;
  #arenaEnd = 0;

  constructor(
    random: Random,
    lengthRandom?: Random,
    floatTypes: readonly Float[] = ["f32", "f16"],
  ) {
    this.#floatTypes = floatTypes;
    this.#lengthRandom = lengthRandom;
    this.#random = random;
    this.#reals = random.chance(0.15);
    this.#mayVary = random.chance(0.25);
    this.#mayShare = random.chance(0.25);
    this.#exact = !this.#reals;
  }

  /** `max`, or in some cases anything from `min` up to it. */
  size(max: number, min = 1, mayBeLength = true): Size {
    const varies = this.#mayVary && !this.#random.chance(0.5);
    const size = varies ? varying(this.#random, upTo, max, min) : fixed(max);
    if (!mayBeLength || this.#length || !this.#lengthRandom?.chance(0.5)) return size;
    this.#length = varying(this.#lengthRandom, lengthUpTo, max, min);
    return this.#length;
  }

  floatType(): Float {
    return this.#random.pick(this.#floatTypes);
  }

  /** For sums that even small integers do not survive. */
  allowRounding(): void {
    this.#exact = false;
  }

  input(slot: InputSlot, dtype: DType, shape: Size[], options: InputOptions = {}): Tensor {
    const shares = this.#mayShare && !options.constant && this.#random.chance(0.5);
    const layout = this.#place(slot, dtype, shape, shares, options);
    const isByte = dtype === "u8" || dtype === "i8";
    if (slot === "a") this.#aIsFloat = !isByte;
    const fill = options.fill ?? (this.#reals && !isByte ? { reals: [-1, 1] } : undefined);
    for (const run of this.#runs) Object.assign(run[slot] as RunOperand, { fill });
    return { dtype, shape: shape.map(({ dim }) => dim), ...layout, sharesOutputBuffer: shares };
  }

  plainOutput(shape: Size[], dtype: Float | "i32" = this.floatType()) {
    return { dtype, ...this.#place("out", dtype, shape, true) };
  }

  /**
   * The output, and an epilogue whose bias has `columns` values. `shape` is the product's, of whose
   * columns a gated output has half.
   */
  output(
    shape: Size[],
    columns: Size | undefined,
    isGated = false,
  ): { out: Output; epilogue: Epilogue } {
    const random = this.#random;
    const halved = () => [...shape.slice(0, -1), fixed(largest(shape[shape.length - 1].dim) / 2)];
    const out = this.plainOutput(isGated ? halved() : shape);
    const epilogue = this.#activation();
    if (random.chance(0.3)) epilogue.alpha = random.pick([2, -1, 0.25]);
    if (columns && random.chance(0.4)) {
      epilogue.bias = this.input("bias", this.floatType(), [columns], { dense: true });
    }
    if (!random.chance(0.6)) {
      epilogue.beta = random.pick([1, 1, -2, 0.5, 0]);
      epilogue.addend = this.#term("addend", shape, isGated ? undefined : out);
    }
    if (this.hasFullEpilogues) this.#complete(epilogue, out, isGated ? halved() : shape, columns);
    const terms = droppableTerms.filter((slot) => epilogue[slot]);
    for (const slot of terms.slice(this.mostTerms - (epilogue.slopes ? 1 : 0))) {
      delete epilogue[slot];
      if (slot === "addend") delete epilogue.beta;
      for (const run of this.#runs) delete run[slot];
    }
    return { out, epilogue };
  }

  finish(): Pick<Case, "runs" | "check"> {
    return { runs: this.#runs as Run[], check: this.#exact ? "exact" : "bound" };
  }

  /** An operand that broadcasts to `shape`, or lies exactly on `out`. */
  #term(slot: InputSlot, shape: Size[], out: Output | undefined): Tensor {
    const random = this.#random;
    if (out && random.chance(0.3)) {
      for (const run of this.#runs) run[slot] = run.out;
      return { ...out, shape: shape.map(({ dim }) => dim), sharesOutputBuffer: true };
    }
    const tail = random.chance(0.6) ? shape : shape.slice(random.between(0, shape.length));
    const broadcast = tail.map((size) => (random.chance(0.25) ? fixed(1) : size));
    return this.input(slot, this.floatType(), broadcast);
  }

  #complete(epilogue: Epilogue, out: Output, shape: Size[], columns: Size | undefined): void {
    const random = this.#random;
    const chance = random.pick([0, 0.4, 0.4, 1]);
    const forEachChannel = (slot: InputSlot) => {
      const sizes =
        columns && random.chance(0.8) ? [columns] : [fixed(1)].slice(random.between(0, 1));
      return this.input(slot, this.floatType(), sizes);
    };
    if (random.chance(chance)) epilogue.channelScale = forEachChannel("channelScale");
    if (random.chance(chance)) {
      Object.assign(epilogue, { activation: "prelu", slopes: forEachChannel("slopes") });
      for (const name of ["slope", "clipMin", "clipMax"] as const) delete epilogue[name];
    }
    for (const slot of ["multiplier", "residual"] as const) {
      if (random.chance(chance)) epilogue[slot] = this.#term(slot, shape, out);
    }
    if (chance === 1) {
      if (columns) epilogue.bias ??= this.input("bias", this.floatType(), [columns]);
      epilogue.addend ??= this.input("addend", this.floatType(), []);
    }
    if (!this.#aIsFloat || random.chance(0.5)) return;
    if (random.chance(0.6)) {
      epilogue.inputActivation = random.pick(exactActivations);
      if (epilogue.inputActivation === "leaky-relu") epilogue.inputSlope = 0.5;
    } else {
      epilogue.inputActivation = random.pick([...curvedActivations, "elu"]);
      this.allowRounding();
    }
  }

  #activation(): Epilogue {
    const random = this.#random;
    if (random.chance(0.55)) return {};
    if (random.chance(0.4)) {
      this.allowRounding();
      return { activation: random.pick(curvedActivations) };
    }
    const activation = random.pick(exactActivations);
    const clipMin = random.pick([-Infinity, -7]);
    if (activation === "clip") return { activation, clipMin, clipMax: 11 };
    return activation === "leaky-relu" ? { activation, slope: 0.25 } : { activation };
  }

  /** Padded, and at times with the axes in another order or none of them contiguous. */
  #strides(shape: number[]): number[] {
    const random = this.#random;
    const innerFirst = shape.map((_, axis) => axis).reverse();
    const aligned = random.chance(0.4);
    const strides = shape.map(() => 0);
    let step = random.chance(0.1) ? 2 : 1;
    for (const axis of random.chance(0.25) ? random.shuffled(innerFirst) : innerFirst) {
      strides[axis] = step;
      step *= Math.max(shape[axis], 1);
      step = aligned ? Math.ceil(step / 8) * 8 : step + random.between(0, 3);
    }
    return strides;
  }

  #place(
    slot: InputSlot | "out",
    dtype: DType,
    shape: Size[],
    inArena: boolean,
    { dense, constant, leastAlignment = elementBytes[dtype] }: InputOptions = {},
  ) {
    const random = this.#random;
    const most = shape.map(({ dim }) => largest(dim));
    const strides = dense || this.isDense || random.chance(0.6) ? undefined : this.#strides(most);
    const stridesVary = strides && this.#mayVary && random.chance(0.3) && !constant;
    const alignment = random.pick([256, 256, 16, leastAlignment]);
    const elements = strides ? extent(most, strides) : most.reduce((a, b) => a * b, 1);
    const start = inArena ? Math.ceil(this.#arenaEnd / alignment) * alignment : 0;
    this.#runs.forEach((run, index) => {
      const offset = start + alignment * (index === 0 ? 0 : random.between(0, 3));
      if (inArena) {
        this.#arenaEnd = Math.max(this.#arenaEnd, offset + elements * elementBytes[dtype]);
      }
      if (this.#length && shape.includes(this.#length)) run.length = this.#length.values[index];
      run[slot] = {
        shape: shape.map(({ values }) => values[index]),
        capacity: shape.map((size) => size.values[size === this.#length ? 0 : index]),
        strides: stridesVary ? strides : undefined,
        offset,
        buffer: inArena ? OUTPUT_BUFFER : undefined,
      };
    });
    const declared = strides?.map((step) => (stridesVary && step > 1 ? upTo(2 * step) : step));
    return { strides: declared, alignment };
  }
}
