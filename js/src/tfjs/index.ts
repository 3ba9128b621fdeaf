/**
 * Runs TensorFlow.js's WebGPU products and convolutions on wgemm.
 *
 * ```ts
 * await tf.setBackend("webgpu");
 * const plugin = await useWgemm(tf);
 * ```
 *
 * @module
 */
import { sharedCore } from "../core.js";
import { checkFields, describe, fieldsOf, refuse, WgemmError } from "../error.js";
import type { Precision, TuningTable } from "../index.js";
import { snapshot } from "../json.js";
import { createPlanner } from "../planner.js";
import type { Backend, KernelCall, KernelConfig, Library, TensorInfo } from "./internals.js";
import { type Kernel, kernels } from "./kernels.js";
import { Runner, reasonOf, type Settings } from "./runner.js";

/** The namespace of `@tensorflow/tfjs` or of `@tensorflow/tfjs-core`. */
export interface TensorFlow {
  ready(): Promise<void>;
  getBackend(): string;
  registerKernel(config: never): void;
  backend_util: object;
}

export interface PluginOptions {
  /**
   * Compiles each new problem within its first call, which then runs on wgemm too. By default the
   * stock kernel runs until wgemm has compiled in the background.
   */
  sync?: boolean;
  /** Forces a family of kernels, as in `compile`. What it cannot run goes to the stock kernel. */
  kernel?: string;
  /** What all products and convolutions may give up for speed, such as `{ winograd: true }`. */
  precision?: Precision;
  /** A calibration or tuned kernels, as from `loadTuning`. */
  tuning?: TuningTable;
}

/** Counts calls of the kernels that the plugin has replaced. */
export interface PluginStats {
  wgemm: number;
  stock: number;
  /** Why the stock kernel ran: `compiling`, `dtype`, `empty`, `shape`, `activation`, or an error's code. */
  reasons: Record<string, number>;
}

export interface Plugin {
  /** A copy, as they stand now. */
  readonly stats: PluginStats;
  /** Waits until every problem met so far has compiled, or is known not to. It never rejects. */
  ready(): Promise<void>;
  /** Puts the stock kernels back and frees wgemm's memory. Pending work still gives its results. */
  restore(): void;
}

const BACKEND = "webgpu";

/** By TensorFlow.js's environment, which all of its namespaces share. */
const installed = new WeakMap<object, Plugin>();

function replaceKernel(tf: Library, name: string, config: KernelConfig): void {
  tf.unregisterKernel(name, BACKEND);
  tf.registerKernel(config);
}

function install(tf: Library, open: (backend: Backend) => Runner): Plugin {
  const runners = new Map([[tf.backend(), open(tf.backend())]]);
  // Only now, so that a call that fails leaves the earlier plugin at work.
  installed.get(tf.env())?.restore();
  const stats: PluginStats = { wgemm: 0, stock: 0, reasons: {} };
  const undo: (() => void)[] = [];
  let isRestored = false;

  function attempt(name: string, kernel: Kernel, call: KernelCall): TensorInfo | string {
    const { backend } = call;
    try {
      if (!runners.has(backend)) runners.set(backend, open(backend));
      return (runners.get(backend) as Runner).run(name, kernel, call);
    } catch (error) {
      // If the input is at fault, the stock kernel now says so in its own words.
      return reasonOf(error);
    }
  }

  function close(backend: Backend): void {
    runners.get(backend)?.destroy();
    runners.delete(backend);
  }

  for (const [name, kernel] of Object.entries(kernels)) {
    const stock = tf.getKernel(name, BACKEND);
    // A custom bundle has only the kernels that its model needs.
    if (!stock) continue;
    const ours: KernelConfig = {
      ...stock,
      kernelFunc(call) {
        if (isRestored) return stock.kernelFunc(call);
        const result = attempt(name, kernel, call);
        if (typeof result !== "string") {
          stats.wgemm++;
          return result;
        }
        stats.stock++;
        stats.reasons[result] = (stats.reasons[result] ?? 0) + 1;
        return stock.kernelFunc(call);
      },
      disposeFunc(backend) {
        close(backend);
        stock.disposeFunc?.(backend);
      },
    };
    replaceKernel(tf, name, ours);
    // A kernel that somebody has registered since then stays, and may go on calling ours.
    undo.push(() => tf.getKernel(name, BACKEND) === ours && replaceKernel(tf, name, stock));
  }

  const plugin: Plugin = {
    get stats() {
      return { ...stats, reasons: { ...stats.reasons } };
    },
    async ready() {
      for (const runner of runners.values()) await runner.ready();
    },
    restore() {
      isRestored = true;
      for (const step of undo.splice(0)) step();
      for (const backend of runners.keys()) close(backend);
    },
  };
  installed.set(tf.env(), plugin);
  return plugin;
}

function settingsOf(options: PluginOptions): Settings {
  checkFields(
    "options",
    options,
    fieldsOf<PluginOptions>({ sync: 0, kernel: 0, precision: 0, tuning: 0 }),
  );
  const { sync = false, kernel = "", precision = {}, tuning } = snapshot("options", options);
  if (typeof sync !== "boolean") refuse("options.sync", sync, "true or false");
  if (typeof kernel !== "string") refuse("options.kernel", kernel, "a string");
  return { sync, compileOptions: { kernel }, precision, tuning };
}

/** A misspelt kernel or permission would otherwise send every call to the stock kernels in silence. */
async function checkSettings({ compileOptions, precision }: Settings): Promise<void> {
  if (!compileOptions.kernel && JSON.stringify(precision) === "{}") return;
  const one = { shape: [1, 1] };
  await createPlanner({ op: "matmul", a: one, b: one, precision }, {}, compileOptions).catch(
    (error) => {
      if (reasonOf(error) === "invalid-argument") throw error;
    },
  );
}

/**
 * Replaces the kernels of TensorFlow.js's WebGPU backend, which must be the current one. wgemm works
 * on that backend's own device, buffers and pass. A second call takes the place of the first.
 */
export async function useWgemm(tf: TensorFlow, options: PluginOptions = {}): Promise<Plugin> {
  if (typeof tf?.registerKernel !== "function") refuse("tf", tf, "TensorFlow.js's namespace");
  const settings = settingsOf(options);
  const [core] = await Promise.all([sharedCore(), tf.ready(), checkSettings(settings)]);
  if (tf.getBackend() !== BACKEND) {
    const message = `TensorFlow.js's backend is ${describe(tf.getBackend())}; expected "webgpu", from @tensorflow/tfjs-backend-webgpu and await tf.setBackend("webgpu")`;
    throw new WgemmError("not-applicable", message);
  }
  const library = tf as unknown as Library;
  return install(library, (backend) => new Runner(library, backend, core, settings));
}
