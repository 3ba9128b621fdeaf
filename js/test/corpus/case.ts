// The corpus's format, which tests/corpus/README.md describes. Nothing in this folder or in
// ../property may need Node or a test framework: pages and bare scripts run them too.
import type { AnyProblem } from "wgemm";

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
  except?: { every: number; at: number[]; fill: Fill };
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
  within?: number;
}

export const inputSlots = [
  ...(["a", "b", "scales", "zeroPoints", "bias", "addend"] as const),
  ...(["q", "k", "v", "mask", "sinks", "kvLengths"] as const),
  ...(["aZeroPoint", "bZeroPoint", "aScale", "bScale"] as const),
  ...(["channelScale", "slopes", "multiplier", "residual"] as const),
] as const;
export type InputSlot = (typeof inputSlots)[number];

export type Run = { [S in InputSlot]?: RunOperand } & {
  out: RunOperand & { shape: number[] };
  length?: number;
  n?: number[] | { from: number; to: number };
};

export interface Case<P extends AnyProblem = AnyProblem> {
  name: string;
  problem: P;
  kernels: string[];
  quick?: string[];
  smoke?: boolean;
  runs: Run[];
  devices?: DeviceKind[];
  check?: "exact" | "bound";
  samples?: number;
  maxDispatchFlops?: number;
  maxBindingBytes?: number;
  minDispatches?: number;
  /** Of a random case: which of the kernels that `explain` lists is forced, from 0 to below 1. */
  candidate?: number;
}

/** One case with one kernel on one device. */
export interface Job {
  name: string;
  testCase: Case;
  kernel: string;
  device: DeviceKind;
}

/** Those of products and convolutions. */
export const families = ["naive", "direct", "tiled", "subgroup_matrix", "gemv", "depthwise"];
/** Those of quantized weights, where `precision.int8Inputs` is set. */
export const weightsFamilies = [...families.filter((name) => name !== "depthwise"), "int8_inputs"];
/** Those of `precision.splitF32` and `precision.winograd`. */
export const permittedFamilies = ["subgroup_matrix_halves", "winograd"];
/** Those of constant weights that are packed in blocks. */
export const packedFamilies = ["subgroup_matrix_packed", "subgroup_matrix_packed_halves"];
export const attentionFamilies = ["decode", "tiled", "subgroup_matrix"];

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
