// What `./run bench tfjs` asks of a page, and what it saves.
import type { PluginStats } from "wgemm/tfjs";
import type { About, Results } from "../results.ts";
import type { ModelName } from "./models.ts";

export interface Workload {
  model: ModelName;
  batch: number;
  /** The images' height and width. */
  size: number;
}

export interface Start {
  /** From before `useWgemm` until the first output has been read. It includes uploading the weights. */
  firstSeconds: number;
  /** From the same moment until `plugin.ready()`. */
  readySeconds?: number;
}

/** One inference. */
export interface Sample {
  seconds: number;
  /** Until `predict` returned. */
  hostSeconds: number;
}

/** The GPU's time in one inference, for the calls that have one name, shapes and program. */
export interface KernelTime {
  name: string;
  shapes: string;
  program: string;
  calls: number;
  seconds: number;
}

export interface Steps {
  load(workload: Workload): Promise<void>;
  start(how: { plugin: boolean; calibrate: boolean }): Promise<Start>;
  round(seconds: number): Promise<Sample[]>;
  /** The output of one more inference, and the plugin's counts for the first and for that one. */
  finish(): Promise<{ output: number[]; stats?: Record<"first" | "last", PluginStats> }>;
  profile(runs: number): Promise<KernelTime[]>;
}

export interface ModelRequest<Step extends keyof Steps = keyof Steps> {
  verb: "model";
  step: Step;
  values: Parameters<Steps[Step]>;
}

export interface Side extends Start, Sample {
  about: About;
  inferences: number;
  /** The median of each round. */
  roundSeconds: number[];
  stats?: Record<"first" | "last", PluginStats>;
  profile?: KernelTime[];
}

export interface Comparison {
  stock: Side;
  plugin: Side;
  /** The largest between the two outputs, over the largest output. */
  difference: number;
}

export interface TfjsResults
  extends Pick<Results, "command" | "date" | "host" | "gpu" | "browsers"> {
  calibrated: boolean;
  workloads: (Workload & (Comparison | { failed: string }))[];
}
