// The JSON that a run writes, and that the tables and the chart are made from.
import type { Calibration } from "wgemm";
import type { Browser } from "./roster.ts";
import { type Case, isQuantized, isWeightsCase, keysSeenIn, termsOf } from "./suite.ts";

/** What an engine says of itself once it has a device. */
export interface About {
  version: string;
  adapter: string;
  driver?: string;
  /** The adapter runs on the CPU, so its times are not a GPU's. */
  isSoftware?: boolean;
  adapterInfo?: Pick<GPUAdapterInfo, "vendor" | "architecture" | "device" | "description">;
  /** Those of the device, which may be fewer than the adapter's. */
  features?: string[];
  workgroupBytes?: number;
  calibration?: Calibration;
  /** The memory's bandwidth, in a run that has the table of formats. */
  bytesPerSecond?: number;
}

export interface Timed {
  /** The median for one product, convolution or attention. */
  seconds: number;
  /**
   * The largest error among the sampled outputs, over the size of a typical output. For wgemm on a
   * case of weights.json it is over the error bound.
   */
  error: number;
  /** wgemm's kernel, or the layout in which a peer was fastest. */
  variant: string;
  clock: "timestamps" | "wall";
  /** What the engine takes for a product that is next to no work. */
  callSeconds?: number;
}

/** `unsupported` is an engine's own limit. `failed` is a wrong result, a crash or a hang. */
export type Outcome = Timed | { unsupported: string } | { failed: string };

export interface Figures {
  /** As Dawn in Node names it, since a browser does not. Left out if the machine has none. */
  gpu?: string;
  /** How many times smaller than the suite's the sizes were. */
  scale: number;
  engines: Record<string, About | { absent: string }>;
  cases: Case[];
  /** By case, and then by engine. */
  outcomes: Record<string, Record<string, Outcome>>;
}

/** Of one run. */
export interface Results extends Figures {
  command: string;
  date: string;
  host: string;
  browsers?: Partial<Record<Browser, { version: string; flags: string[] }>>;
}

/** How many outputs of each result are compared with float64. */
export const SAMPLES = 256;
/** Inputs are uniform from -1 to 1, and the scales of quantized weights this much smaller. */
export const SCALE_MAGNITUDE = 1 / 16;

/** `maxError` over the root mean square of an output. */
export function relativeError(item: Case, maxError: number): number {
  if (item.op === "attention") {
    // Such scores are small, so an output is close to the mean of the values that it sees.
    const meanSquare = keysSeenIn(item).reduce((sum, keys) => sum + 1 / (3 * keys), 0);
    return maxError / Math.sqrt(meanSquare / item.queries);
  }
  const FOUR_BIT_CODE = Math.sqrt(21.5);
  const weight = isQuantized(item) ? FOUR_BIT_CODE * SCALE_MAGNITUDE : 1;
  return maxError / ((weight * Math.sqrt(termsOf(item))) / 3);
}

/** Others are not held to wgemm's bound, as some keep their sums in f16. Past this, it is a bug. */
const WRONG_ABOVE = { f32: 1e-3, f16: 0.2 };
/** Less, as attention that weighs some keys wrongly is off by only about 0.1. */
const ATTENTION_WRONG_ABOVE = { f32: 1e-3, f16: 0.05 };

/** Gives back a relative error that is not gross. */
export function checkGrossError({ op, dtype }: Case, error: number): number {
  const limit = (op === "attention" ? ATTENTION_WRONG_ABOVE : WRONG_ABOVE)[dtype];
  if (!(error <= limit)) throw new Error(`wrong, with an error of ${error}`);
  return error;
}

export const isOfAttention = ({ cases }: Figures) => cases.some(({ op }) => op === "attention");
export const isOfWeights = ({ cases }: Figures) => cases.some(isWeightsCase);

export function timedIn(results: Figures, item: Case, engine: string): Timed | undefined {
  const outcome = results.outcomes[item.id]?.[engine];
  return outcome && "seconds" in outcome ? outcome : undefined;
}

/** Such a time tells of the engine's cost on the CPU, and little of its kernel. */
export function isCpuBound({ seconds, callSeconds = 0 }: Timed): boolean {
  return seconds < 1.5 * callSeconds;
}
