// What goes into the planner besides the problem, and the plain data that comes out.
import type {
  AttentionSlot,
  DType,
  EpilogueSlot,
  FloatType,
  IntegerSlot,
  Operands,
  Shape,
  Slot,
} from "./problem.js";

/** One multiply that the device's subgroup matrices offer: [m, k] times [k, n]. */
export interface MatrixConfig {
  input: FloatType | "i8";
  result: FloatType | "i32";
  m: number;
  n: number;
  k: number;
}

export const limitNames = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "minStorageBufferOffsetAlignment",
  "minUniformBufferOffsetAlignment",
  "maxComputeWorkgroupStorageSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupsPerDimension",
] as const;
/** The limits of the same names in WebGPU. */
export type Limits = Record<(typeof limitNames)[number], number>;

/** The features and limits that a device was created with. The defaults are WebGPU's own. */
export interface DeviceCaps {
  /** As in GPUAdapterInfo, and empty where the browser hides it. */
  vendor?: string;
  architecture?: string;
  description?: string;
  /** "dawn", or empty if unknown. */
  implementation?: string;
  shaderF16?: boolean;
  subgroups?: boolean;
  subgroupSizeControl?: boolean;
  subgroupMinSize?: number;
  subgroupMaxSize?: number;
  subgroupMatrix?: boolean;
  /** Only an adapter lists these. Without the list, the known ones are found by compiling them. */
  matrixConfigs?: readonly MatrixConfig[];
  limits?: Partial<Limits>;
  /** The native API underneath: "vulkan", "metal", "d3d12", or empty if unknown. */
  backend?: string;
  /** The matrices come from the feature `subgroup-matrix`, not from Chromium's experimental one. */
  standardMatrixNames?: boolean;
}

export interface Options {
  /** Forces a family ("tiled"), and any of its settings ("tiled:block=4x4,split=2"). */
  kernel?: string;
  /** Longer work is cut into several dispatches. Defaults to what suits the device's vendor. */
  maxDispatchFlops?: number;
  /** Whether to use the table that comes with wgemm, where your own has no entry. Defaults to true. */
  shippedTuning?: boolean;
  /**
   * The sizes that matter, as the operands' shapes and strides. Kernels are chosen for these alone, which
   * takes fewer shaders. Every other size still runs, on the best of those kernels.
   */
  typicalSizes?: readonly Operands<Sizes>[];
  /**
   * A cap on the problem's shaders, which is 12 at most. A problem that cannot run on so few gets
   * the fewest that it can run on.
   */
  maxShaders?: number;
}

/** What a kernel uses. */
export interface Resources {
  /** Of a workgroup. */
  threads: number;
  sumsPerThread: number;
  workgroupBytes: number;
}

/**
 * A shader that did not compile. The planner passes over all kernels with the same needs. The cause
 * may lie in the problem, so give it only to the next planner for that problem.
 */
export interface Failure {
  needs: string;
  message: string;
  /** It did compile, and then got a known answer wrong. Give such a failure to every planner. */
  wrongResult?: boolean;
}

/** An operand's actual sizes. */
export interface Sizes {
  /** Needed for a and b, or q and k, where they vary. */
  shape?: Shape | undefined;
  /** In elements. Needed where they vary. */
  strides?: Shape | undefined;
}

/** Where an operand is, for a host that keeps its own buffers. */
export interface Placement extends Sizes {
  /** Any number above 0 that tells buffers apart. */
  buffer?: number;
  bufferBytes?: number;
  /** Defaults to true. */
  storageUsage?: boolean;
  /** In bytes. */
  offset?: number | undefined;
  /** The bytes from `offset` on that it may take. Defaults to all. */
  size?: number | undefined;
  /** For packed weights, the `packing` of the planner that made them. */
  packing?: number | undefined;
  /** In the place of `buffer`, for b with `rowsPerBuffer`. */
  parts?: readonly Omit<Placement, keyof Sizes | "packing" | "parts">[] | undefined;
}

/** A compute shader whose entry point is `main`. */
export interface Shader {
  label: string;
  source: string;
  /** Of group 0, by binding number. */
  bindings: ("uniform" | "read-only-storage" | "storage")[];
  /** The key under which a failure to compile it is reported: see {@link Failure}. */
  needs: string;
}

/** Bytes from the start of the slot's buffer, not of its tensor. */
export interface Binding {
  slot: Slot;
  offset: number;
  size: number;
}

export interface Dispatch {
  /** An index into the planner's or the plan's shaders. */
  shader: number;
  /** Along x. */
  workgroups: number;
  bindings: Binding[];
  /** With `rowsPerBuffer`: which of b's buffers the slot `b` is here. Left out for the first. */
  part?: number;
}

/** Dispatches to run in order. They may be spread over several passes or submits. */
export interface Stage {
  /** Begins with the family's name. */
  kernel: string;
  dispatches: Dispatch[];
  /** The 32-bit words of the slot `parameters`, a buffer with both UNIFORM and STORAGE usage. */
  parameters: number[];
  scratchBytes: number;
  outDType: DType;
  outShape: number[];
  /** From the output's offset to its end, rounded up to 4. */
  outBytes: number;
}

/** Everything that a host needs to run one problem at one size. It survives `JSON.stringify`. */
export interface Plan {
  /** 2 if it has `partBytes`. */
  version: 1 | 2;
  shaders: Shader[];
  /** With `constantB`: run once, from b into a buffer that is `run`'s b from then on. */
  pack: Stage;
  run: Stage;
  /** Of the operands as given, each at offset 0. Those that 0.1 lacks are there only if used. */
  bufferBytes: Record<
    Exclude<Slot, "parameters" | "length" | AttentionSlot | IntegerSlot | EpilogueSlot>,
    number
  > &
    Record<string, number>;
  /** With `rowsPerBuffer`: the size of each of b's buffers. `bufferBytes.b` is then 0. */
  partBytes?: number[];
}

/** What became of one kernel. */
export interface Verdict {
  kernel: string;
  applies: boolean;
  chosen: boolean;
  /** By the cost model; 0 unless it applies. */
  estimatedSeconds: number;
  /** Why it was chosen, lost or does not apply. */
  reason: string;
  /** Zeros unless it applies. */
  resources: Resources;
}
