// What the page sees of index.ts, as "#corpus". The corpus's runner is written without the page's
// checks of indexed access, so it is type-checked with the tests.
import type { Context, DeviceCaps } from "wgemm";

export type DeviceKind = "adapter" | "default";

/** One smoke case with one kernel on one device. */
export interface CorpusJob {
  /** As the tests name it. */
  name: string;
  op: string;
  family: string;
  kernel: string;
  device: DeviceKind;
  /** A device may have the feature that this kernel needs, but not for this case's types or sizes. */
  isOptional: boolean;
  /** As tests/corpus holds it. */
  testCase: object;
  /** Rejects if anything is wrong. `onKernel` is told the whole name of each kernel that it runs. */
  run(context: Context, onKernel: (kernel: string) => void): Promise<unknown>;
}

export function listJobs(caps: Record<DeviceKind, DeviceCaps>): CorpusJob[];
