// wgemm's JavaScript package, timed by its own `measure`.
import { type Context, createContext, upTo } from "wgemm";
import { attentionOf } from "../attention/problem.ts";
import { measureDecoder } from "../decoder/measure/measure.ts";
import type { Findings, Settings } from "../decoder/measure/settings.ts";
import type { Engine } from "../engine.ts";
import { problemOf, shapesOf, statedArrangement } from "../problem.ts";
import { type About, type Outcome, relativeError, SAMPLES } from "../results.ts";
import { type Case, copiesOf, isWeightsCase, type ProductCase } from "../suite.ts";
import { weightsProblemOf } from "../weights/problem.ts";

export type SetUp = "wgemm" | "varying" | "default-limits" | "untuned" | "calibrated";

export type OpenDevice = () => Promise<{ device: GPUDevice; adapter: GPUAdapter; about: About }>;

/** A layer that decodes one row also serves prompts of this many. */
const MIN_LARGEST_M = 512;

/** With M left to vary, or the batch if there is one. */
function varying(item: ProductCase) {
  const problem = problemOf(item);
  const shapes = shapesOf(item, statedArrangement(item));
  const largest = upTo(item.batch ?? Math.max(shapes.a[0] as number, MIN_LARGEST_M));
  const sizes: { a?: { shape: readonly number[] }; b?: { shape: readonly number[] } } = {};
  for (const slot of item.op === "matmul" && item.batch
    ? (["a", "b"] as const)
    : (["a"] as const)) {
    problem[slot].shape = [largest, ...shapes[slot].slice(1)];
    sizes[slot] = { shape: shapes[slot] };
  }
  return { problem, sizes };
}

export class WgemmEngine implements Engine {
  #context!: Context;

  constructor(
    readonly setUp: SetUp,
    readonly openDevice: OpenDevice,
  ) {}

  async open(): Promise<About> {
    const { device, adapter, about } = await this.openDevice();
    this.#context = await createContext(device, { adapter });
    if (this.setUp !== "calibrated") return about;
    return { ...about, calibration: await this.#context.calibrate() };
  }

  async prepare(item: Case): Promise<void> {
    await this.#context.compile(this.#pose(item).problem, this.#options);
  }

  async time(item: Case, seconds: number): Promise<Outcome> {
    const { problem, sizes } = this.#pose(item);
    const measured = await this.#context.measure(problem, {
      ...this.#options,
      sizes,
      seconds,
      samples: SAMPLES,
      copies: copiesOf(item),
    });
    const { kernel, verification } = measured;
    // The size of a typical output depends on how `measure` fills each format.
    const error = isWeightsCase(item)
      ? verification.maxErrorOverBound
      : relativeError(item, verification.maxError);
    if (!verification.passed) return { failed: `${kernel} is wrong, with an error of ${error}` };
    const clock = measured.timestamps ? "timestamps" : "wall";
    return { seconds: measured.seconds, error, variant: kernel, clock };
  }

  async bandwidth(): Promise<number> {
    // A sweep without a list of rungs runs them all, so it gets one that takes no time.
    const { peaks } = await this.#context.sweep({ rungs: ["naive"], size: 16, seconds: 0.1 });
    if (peaks.bytesPerSecond === 0) throw new Error("the sweep's probe could not run");
    return peaks.bytesPerSecond;
  }

  async decode(settings: Settings): Promise<Findings> {
    return measureDecoder(await this.openDevice(), settings);
  }

  get #options() {
    return this.setUp === "untuned" ? { shippedTuning: false } : {};
  }

  #pose(item: Case) {
    if (item.op === "attention") return { problem: attentionOf(item), sizes: {} };
    if (isWeightsCase(item)) return { problem: weightsProblemOf(item), sizes: {} };
    return this.setUp === "varying" ? varying(item) : { problem: problemOf(item), sizes: {} };
  }
}
