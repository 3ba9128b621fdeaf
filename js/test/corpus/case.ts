// The corpus's format, which tests/corpus/README.md describes. Nothing in this folder or in
// ../property may need Node or a test framework: pages and bare scripts run them too.
import type { Problem } from "wgemm";

export type DeviceKind = "adapter" | "default";

export interface Formula {
  integers?: [number, number];
  reals?: [number, number];
  index?: number[];
  divide?: number;
  modulo?: number;
  table?: (number | string)[];
  plus?: number;
  times?: Fill;
}
export type Fill = number | string | (number | string)[] | Formula;

export interface RunOperand {
  shape?: number[];
  capacity?: number[];
  strides?: number[];
  offset?: number;
  buffer?: string;
  fill?: Fill;
  expect?: Fill;
}

export const inputSlots = ["a", "b", "scales", "zeroPoints", "bias", "addend"] as const;
export type InputSlot = (typeof inputSlots)[number];

export type Run = { [S in InputSlot]?: RunOperand } & {
  out: RunOperand & { shape: number[] };
  length?: number;
  n?: number[] | { from: number; to: number };
};

export interface Case {
  name: string;
  problem: Problem;
  kernels: string[];
  quick?: string[];
  smoke?: boolean;
  runs: Run[];
  devices?: DeviceKind[];
  check?: "exact" | "bound";
  samples?: number;
  maxDispatchFlops?: number;
  minDispatches?: number;
}

/** One case with one kernel on one device. */
export interface Job {
  name: string;
  testCase: Case;
  kernel: string;
  device: DeviceKind;
}

export const families = ["naive", "direct", "tiled", "subgroup_matrix", "gemv", "depthwise"];

export function familyOf(kernel: string): string {
  return kernel.split(":")[0] as string;
}

export function settingsOf(kernel: string): string[] {
  return kernel.split(":")[1]?.split(",") ?? [];
}

export function jobsOf(cases: Case[]): Job[] {
  return cases.flatMap((testCase) =>
    (testCase.devices ?? (["adapter", "default"] as const)).flatMap((device) =>
      testCase.kernels.map((kernel) => {
        return { name: `${testCase.name} [${kernel} on ${device}]`, testCase, kernel, device };
      }),
    ),
  );
}

/** The run once for each of its values of n. */
export function expand({ n, ...run }: Run): Run[] {
  if (!n) return [run];
  const values = Array.isArray(n)
    ? n
    : Array.from({ length: n.to - n.from + 1 }, (_, i) => n.from + i);
  return values.map((value) => JSON.parse(JSON.stringify(run).replaceAll('"n"', String(value))));
}
