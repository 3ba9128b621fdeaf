// Dawn, from the package `webgpu`.
import { create, globals } from "webgpu";
import type { About } from "../results.ts";
import { versionOf } from "../versions.ts";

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

export function describe(library: string, { adapterInfo }: GPUDevice): About {
  const version = versionOf(library, "webgpu");
  return { version, adapter: adapterInfo.device, driver: adapterInfo.description };
}

export async function isOnCpu(): Promise<boolean> {
  const adapter = await createGpu().requestAdapter({ powerPreference: "high-performance" });
  return (
    !adapter || adapter.info.isFallbackAdapter || /llvmpipe|swiftshader/i.test(adapter.info.device)
  );
}
