import { create } from "webgpu";
import { type Context, createContext, requestDevice } from "wgemm";
import type { DeviceKind } from "../corpus/case.ts";

/** What subgroup matrices, and f16 on NVIDIA, need. */
export const toggles = "enable-dawn-features=allow_unsafe_apis,vulkan_enable_f16_on_nvidia";

/** Puts the machine's own GPU in lavapipe's place, with whatever subgroups it has. */
export const onRealGpu = process.env.WGEMM_TEST_GPU === "1";

/**
 * While it waits for the device, Dawn for Node polls through `setImmediate` without a pause. That
 * takes a whole core from lavapipe, and doubles the tests' time where there are only two.
 */
export function pollGently(): void {
  const original = globalThis.setImmediate;
  const neverSet = new Int32Array(new SharedArrayBuffer(4));
  const paused = (callback: (...args: unknown[]) => void, ...args: unknown[]) =>
    original(() => {
      callback(...args);
      Atomics.wait(neverSet, 0, 0, 0.3);
    });
  globalThis.setImmediate = paused as typeof setImmediate;
}

/** Dawn for Node crashes if its `GPU` is collected while one of its devices is in use. */
const keptAlive: GPU[] = [];

/**
 * Dawn on the CPU, with subgroups of `subgroupSize`. The driver reads its width once, so a process
 * can have only one size; matrices work only at 8.
 */
export function lavapipe(subgroupSize = 8, createGpu = create): GPU {
  if (!onRealGpu) {
    pollGently();
    process.env.LP_NATIVE_VECTOR_WIDTH = String(32 * subgroupSize);
  }
  const gpu = createGpu(onRealGpu ? [toggles] : [toggles, "backend=vulkan", "adapter=llvmpipe"]);
  keptAlive.push(gpu);
  return gpu;
}

export async function openContext(gpu: GPU, kind: DeviceKind = "adapter"): Promise<Context> {
  const { device, adapter } = await requestDevice({ gpu, defaultLimits: kind === "default" });
  return createContext(device, { adapter });
}

/**
 * A device whose name is hidden, as browsers may. The planner then takes it for a GPU and prefers
 * its matrices, which on a CPU it does not.
 */
export async function requestNamelessDevice(gpu: GPU) {
  const { device, adapter } = await requestDevice({ gpu });
  const nameless = (info: GPUAdapterInfo & { subgroupMatrixConfigs?: unknown }) => {
    const { subgroupMinSize, subgroupMaxSize, subgroupMatrixConfigs } = info;
    return { value: { subgroupMinSize, subgroupMaxSize, subgroupMatrixConfigs } };
  };
  Object.defineProperty(device, "adapterInfo", nameless(device.adapterInfo));
  Object.defineProperty(adapter, "info", nameless(adapter.info));
  return { device, adapter };
}

export async function openContexts(gpu: GPU): Promise<Record<DeviceKind, Context>> {
  return { adapter: await openContext(gpu), default: await openContext(gpu, "default") };
}
