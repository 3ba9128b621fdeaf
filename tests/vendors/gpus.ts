// The GPUs that are compiled for, and what their drivers' statistics mean.
import { adrenoCode, amdCode, type InstructionSet, intelCode, maliCode } from "./machine_code.ts";

/** Gives the statistic of that name, and throws if the driver has none. */
export type Statistic = (name: string) => number;

export interface Driver {
  /** As a browser gives it. */
  vendor: string;
  architecture: "amd64" | "arm64";
  /** The names of Mesa's Vulkan driver, and of the library that stands in for the kernel's. */
  name: string;
  shim: string;
  /** The variable that tells the shim which GPU to be. */
  variable?: string;
  /** The statistic that counts spills. */
  spills: string;
  /** Left out if the driver shows no machine code. */
  code?: InstructionSet;
}

export interface Gpu {
  /** For `--gpu`, and its folder in the cache. */
  name: string;
  title: string;
  driver: Driver;
  /** The value of the driver's `variable`. */
  id?: string;
  /** The waves (subgroups) of a kernel that are resident at once. */
  waves(statistic: Statistic): number;
  /** The most that the hardware keeps resident, in the same unit. */
  waveSlots: number;
}

const radv: Driver = {
  vendor: "amd",
  architecture: "amd64",
  name: "radeon",
  shim: "amdgpu",
  variable: "AMDGPU_GPU_ID",
  spills: "Spilled VGPRs",
  code: amdCode,
};
const anv: Driver = {
  vendor: "intel",
  architecture: "amd64",
  name: "intel",
  shim: "intel",
  variable: "INTEL_SHIM_DEVICE",
  spills: "Spills",
  code: intelCode,
};
const turnip: Driver = {
  vendor: "qualcomm",
  architecture: "amd64",
  name: "freedreno",
  shim: "freedreno",
  variable: "FD_GPU_ID",
  spills: "STP Count",
  code: adrenoCode,
};
const panvk: Driver = {
  vendor: "arm",
  architecture: "arm64",
  name: "panfrost",
  shim: "panfrost",
  variable: "PAN_GPU_ID",
  spills: "Spills",
  code: maliCode,
};
const honeykrisp: Driver = {
  vendor: "apple",
  architecture: "amd64",
  name: "asahi",
  shim: "asahi",
  spills: "Spills",
};

/** For one SIMD. On RDNA the driver counts a wave of 64 as two. */
function amd(name: string, title: string, id: string, waveSlots: number): Gpu {
  const waves = (statistic: Statistic) => statistic("Subgroups per SIMD");
  return { name, title, driver: radv, id, waves, waveSlots };
}

/**
 * For one Xe core. Every hardware thread has registers of its own, so only the 128 KiB of workgroup
 * memory limit them. The driver reports no occupancy.
 */
function intel(name: string, title: string, id: string, waveSlots: number): Gpu {
  const waves = (statistic: Statistic) => {
    const allocated = 2 ** Math.ceil(Math.log2(statistic("Workgroup Memory Size")));
    const perWorkgroup = Math.ceil(statistic("Workgroup size") / statistic("Subgroup size"));
    return Math.floor(Math.min((128 << 10) / allocated, waveSlots / perWorkgroup)) * perWorkgroup;
  };
  return { name, title, driver: anv, id, waves, waveSlots };
}

function adreno(id: string): Gpu {
  const waves = (statistic: Statistic) => statistic("Max Waves Per Core");
  return { name: `adreno-${id}`, title: `Adreno ${id}`, driver: turnip, id, waves, waveSlots: 16 };
}

export const gpus: readonly Gpu[] = [
  amd("vega", "AMD Vega (Renoir)", "renoir", 10),
  amd("rdna2", "AMD RDNA 2", "navi21", 32),
  amd("rdna3", "AMD RDNA 3", "navi31", 32),
  amd("rdna4", "AMD RDNA 4", "gfx1201", 32),
  intel("iris-xe", "Intel Iris Xe", "9a49", 112),
  intel("arc", "Intel Arc A770", "56a0", 128),
  intel("lunar-lake", "Intel Lunar Lake", "64a0", 64),
  adreno("660"),
  adreno("740"),
  adreno("830"),
  {
    name: "mali-g610",
    title: "Mali-G610",
    driver: panvk,
    id: "a867",
    // The driver says 2 if a core holds all of its 2,048 threads, and 1 if it holds half of them.
    waves: (statistic) => 64 * statistic("Threads"),
    waveSlots: 128,
  },
  {
    name: "m1",
    title: "Apple M1",
    driver: honeykrisp,
    // This is the limit that registers set. The driver reports none for workgroup memory.
    waves: (statistic) => statistic("Threads") / 32,
    waveSlots: 32,
  },
];
