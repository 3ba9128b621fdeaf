// An adapter's names, spelt alike whichever implementation reports them.
import type { DeviceCaps } from "./plan.js";

interface Info extends Partial<GPUAdapterInfo> {
  /** Only with Chrome's developer features. */
  backend?: string;
}

/** A browser gives the GPU's name as `description`. Dawn for Node gives the driver's there. */
function descriptionOf({ device = "", description = "" }: Info): string {
  const isNumber = /^(0x[0-9a-f]+)?$/i.test(device);
  return isNumber ? description : device;
}

function familyOf({ vendor = "", architecture = "", isFallbackAdapter }: Info) {
  // Dawn goes by the ids alone, and Asahi's driver for Apple's GPUs has those of lavapipe.
  if (vendor === "mesa" && architecture === "software" && isFallbackAdapter === false) {
    return { vendor: "apple", architecture: "" };
  }
  // Firefox hides all else, and a CPU calls for other kernels than a GPU does.
  return { vendor, architecture: architecture || (isFallbackAdapter ? "software" : "") };
}

function implementationOf(info: Info): string {
  const agent = globalThis.navigator?.userAgent ?? "";
  if (/Chrome\//.test(agent)) return "dawn";
  // This field gives Dawn for Node away, but the others will have it once matrices are standard.
  return "subgroupMatrixConfigs" in info && !/^(Mozilla|Deno)\//.test(agent) ? "dawn" : "";
}

/** WebGPU hides it, so this is the operating system's usual one unless Chrome says otherwise. */
function backendOf({ backend }: Info): string {
  if (backend) return /^(vulkan|metal|d3d12)$/i.test(backend) ? backend.toLowerCase() : "";
  const platform = globalThis.navigator?.platform ?? "";
  if (/^Win/.test(platform)) return "d3d12";
  if (/^(Mac|iP)/.test(platform)) return "metal";
  return /^Linux/.test(platform) ? "vulkan" : "";
}

export function readNames(info: Info): DeviceCaps {
  return {
    ...familyOf(info),
    description: descriptionOf(info),
    implementation: implementationOf(info),
    backend: backendOf(info),
  };
}
