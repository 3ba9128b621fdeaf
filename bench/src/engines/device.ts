// What a WebGPU device says of itself, in Node or in a page.
import type { About } from "../results.ts";

export function isSoftware(info: GPUAdapterInfo): boolean {
  const names = `${info.architecture} ${info.device} ${info.description}`;
  return info.isFallbackAdapter || /llvmpipe|swiftshader/i.test(names);
}

export function describeDevice(version: string, gpuDevice: GPUDevice): About {
  const { adapterInfo, features, limits } = gpuDevice;
  const { vendor, architecture, device, description } = adapterInfo;
  return {
    version,
    // A browser hides the device's name.
    adapter: device || `${vendor} ${architecture}`.trim(),
    driver: description,
    isSoftware: isSoftware(adapterInfo),
    adapterInfo: { vendor, architecture, device, description },
    features: [...features].sort(),
    workgroupBytes: limits.maxComputeWorkgroupStorageSize,
  };
}
