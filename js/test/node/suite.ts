// What the Vitest files share.
import { expect, test, vi } from "vitest";
import { type Context, type ErrorCode, type HostTensor, toF16 } from "wgemm";
import type { DeviceKind, Job } from "../corpus/case.ts";
import { uniform } from "../corpus/fill.ts";
import { isOffered, runCase } from "../corpus/runner.ts";

/** One test for each job that the device offers, and one that exactly these `families` ran. */
export function testJobs(jobs: Job[], contexts: Record<DeviceKind, Context>, families?: string[]) {
  const ran = new Set<string>();
  for (const { name, testCase, kernel, device } of jobs) {
    if (!isOffered(kernel, contexts[device].caps)) continue;
    test(name, async () => {
      for (const family of await runCase(contexts[device], testCase, kernel)) ran.add(family);
    });
  }
  if (families)
    test("every family ran", () => expect([...ran].sort()).toEqual(families.toSorted()));
}

/** Matches a WgemmError. */
export function wgemmError(code: ErrorCode, message: RegExp) {
  return expect.objectContaining({
    name: "WgemmError",
    code,
    message: expect.stringMatching(message),
  });
}

/** Integers from -3 to 3, whose sums are exact. */
export function integers(...shape: number[]): HostTensor<Float32Array> {
  const count = shape.reduce((a, b) => a * b, 1);
  const next = uniform(count);
  return { data: Float32Array.from({ length: count }, () => Math.floor(7 * next()) - 3), shape };
}

export function asF16({ data, shape }: HostTensor<Float32Array>): HostTensor<Uint16Array> {
  return { data: toF16(data), shape };
}

/** Counts the calls into the shared core, and reads its heap. Call it before anything loads that. */
export function watchCore() {
  const core = { calls: 0, heapBytes: () => Number.NaN, memoryBytes: () => Number.NaN };
  const instantiate = WebAssembly.instantiate;
  vi.spyOn(WebAssembly, "instantiate").mockImplementationOnce(async (module, imports) => {
    const real = (await instantiate(module, imports)).exports;
    core.heapBytes = real.heapBytesInUse as () => number;
    core.memoryBytes = () => (real.memory as WebAssembly.Memory).buffer.byteLength;
    const exports = { ...real };
    for (const [name, member] of Object.entries(real)) {
      // The garbage collector destroys planners whenever it likes.
      if (typeof member !== "function" || name === "plannerDestroy") continue;
      exports[name] = (...args: unknown[]) => {
        core.calls++;
        return member(...args);
      };
    }
    return { exports };
  });
  return core;
}
