import type { TuningTable } from "wgemm";

/** A table with one made-up entry for that adapter. */
export function tableOf(adapter: string, kernel = "naive"): TuningTable {
  const key = { adapter, implementation: "dawn", features: "", kind: "matmul" };
  const result = { kernel, seconds: 1, defaultKernel: "tiled", defaultSeconds: 2 };
  return { version: 1, entries: [{ ...key, sizes: [1, 64, 64, 64], ...result }] };
}
