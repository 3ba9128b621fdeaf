// Runs calls on one instance of the backend, and keeps their compiled operations.
import type { CompileOptions } from "../compile.js";
import { Context } from "../context.js";
import type { Core } from "../core.js";
import { readCaps } from "../device.js";
import { WgemmError } from "../error.js";
import { Gpu } from "../gpu.js";
import type { Op } from "../op.js";
import type { Precision, Shape } from "../problem.js";
import { Recent } from "../recent.js";
import type { TuningTable } from "../tuning.js";
import { Background } from "./background.js";
import { type Bindable, Bindings } from "./bindings.js";
import {
  type Attributes,
  type Backend,
  checkBackend,
  type KernelCall,
  type Library,
  type TensorInfo,
} from "./internals.js";
import { type Kernel, keyOf, type Operands, type Translation, translate } from "./kernels.js";
import { record } from "./pass.js";

/** A model has some tens of problems for each size of its input. */
const MOST_PROBLEMS = 512;

export interface Settings {
  sync: boolean;
  compileOptions: CompileOptions;
  precision: Precision;
  tuning: TuningTable | undefined;
}

interface Entry {
  /** A string is the reason for which the stock kernel runs. */
  state: (Bindable & { outShape: Shape }) | string;
  task?: () => Promise<void>;
}

/** Messages hold sizes, so `stats` would grow without bound if they were the reasons. */
export function reasonOf(error: unknown): string {
  return error instanceof WgemmError ? error.code : "invalid-argument";
}

export class Runner {
  readonly #tf: Library;
  readonly #backend: Backend;
  readonly #settings: Settings;
  readonly #gpu: Gpu;
  readonly #context: Context;
  readonly #background: Background;
  readonly #bindings: Bindings;
  readonly #entries = new Recent<Entry>(MOST_PROBLEMS, (entry) => this.#set(entry, "cancelled"));

  constructor(tf: Library, backend: Backend, core: Core, settings: Settings) {
    checkBackend(backend);
    const { device } = backend;
    this.#tf = tf;
    this.#backend = backend;
    this.#settings = settings;
    this.#gpu = Gpu.of(device);
    this.#context = new Context(this.#gpu, core, readCaps(device, undefined));
    if (settings.tuning) this.#context.addTuning(settings.tuning);
    this.#background = new Background(device.queue);
    this.#bindings = new Bindings(backend);
  }

  /** Gives the output, or the reason to leave the call to the stock kernel. So does what it throws. */
  run(name: string, kernel: Kernel, { inputs, attrs }: KernelCall): TensorInfo | string {
    this.#gpu.throwIfLost();
    const backend = this.#backend;
    const { bias, preluActivationWeights: slopes } = inputs;
    const operands = { a: inputs[kernel.a], b: inputs[kernel.b], bias, slopes } as Operands;
    const tensors = [operands.a, operands.b];
    if (bias) tensors.push(bias);
    if (slopes) tensors.push(slopes);
    const stored = tensors.map(({ dataId }) => backend.tensorMap.get(dataId));
    if (!tensors.every(isFloat) || !stored.every(isFloat)) return "dtype";
    const { state } = this.#entries.findOrMake(keyOf(name, operands, attrs), () =>
      this.#begin(kernel, operands, attrs),
    );
    if (typeof state === "string") return state;

    const out = backend.makeTensorInfo([...state.outShape], "float32");
    tensors.push(out);
    stored.push(backend.tensorMap.get(out.dataId));
    try {
      for (const { dataId } of tensors) backend.uploadToGPU(dataId);
      record(this.#tf, backend, this.#bindings.find(state, stored), tensors);
    } catch (error) {
      backend.disposeData(out.dataId);
      throw error;
    }
    return out;
  }

  ready(): Promise<void> {
    return this.#background.idle();
  }

  destroy(): void {
    this.#entries.clear();
    this.#bindings.clear();
    this.#context.destroy();
  }

  #begin(kernel: Kernel, operands: Operands, attributes: Attributes): Entry {
    const translation = translate(this.#tf, kernel, operands, attributes);
    if (typeof translation === "string") return { state: translation };
    const { sync, compileOptions, precision } = this.#settings;
    const problem = { ...translation.problem, precision };
    const entry: Entry = { state: "compiling" };
    if (!sync) {
      const compile = () => this.#context.compile(problem, compileOptions);
      entry.task = () => this.#adopt(entry, translation, compile());
      this.#background.add(entry.task);
      return entry;
    }
    try {
      const op = this.#context.compileSync(problem, compileOptions);
      entry.state = stateOf(op, translation);
      // Once it is ready, it has replaced any shader that did not compile, and is bound anew.
      const whenReady = op.ready.then(() => op);
      this.#background.follow(this.#adopt(entry, translation, whenReady));
    } catch (error) {
      entry.state = reasonOf(error);
    }
    return entry;
  }

  async #adopt(entry: Entry, translation: Translation, compiling: Promise<Op>): Promise<void> {
    const state = await compiling.then((op) => stateOf(op, translation)).catch(reasonOf);
    this.#set(entry, state);
  }

  #set(entry: Entry, state: Entry["state"]): void {
    if (entry.task) this.#background.cancel(entry.task);
    if (typeof entry.state !== "string") this.#bindings.forget(entry.state);
    entry.state = state;
  }
}

function isFloat({ dtype }: { dtype: string }): boolean {
  return dtype === "float32";
}

function stateOf(op: Op, { slots, outShape }: Translation): Entry["state"] {
  return { op, slots: [...slots, "out"], scratchBytes: op.scratchBytes(), outShape };
}
