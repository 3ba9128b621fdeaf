// Dawn, from the package `webgpu`.
import { create, globals } from "webgpu";
import type { About } from "../results.ts";
import { versionOf } from "../versions.ts";
import { describeDevice, isSoftware } from "./device.ts";

/** Dawn crashes if one of these is collected while its devices are in use. */
const kept: GPU[] = [];

/** Unless `plain`, it also offers subgroup matrices, and f16 on NVIDIA. Bounds checks stay on. */
export function createGpu({ plain = false } = {}): GPU {
  const unlocked = "enable-dawn-features=allow_unsafe_apis,vulkan_enable_f16_on_nvidia";
  const gpu = create([
    "disable-dawn-features=timestamp_quantization",
    ...(plain ? [] : [unlocked]),
  ]);
  kept.push(gpu);
  return gpu;
}

/** For libraries that expect a browser. */
export function installNavigator(gpu: GPU): void {
  Object.assign(globalThis, globals);
  const navigator = { gpu, userAgent: "", platform: "", hardwareConcurrency: 1 };
  Object.defineProperty(globalThis, "navigator", { value: navigator, configurable: true });
}

export function describe(library: string, device: GPUDevice): About {
  return describeDevice(versionOf(library, "webgpu"), device);
}

/** Nothing if WebGPU would run on the CPU. */
export async function nameOfGpu(): Promise<string | undefined> {
  const adapter = await createGpu().requestAdapter({ powerPreference: "high-performance" });
  return adapter && !isSoftware(adapter.info) ? adapter.info.device : undefined;
}
