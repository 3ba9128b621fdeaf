// What the planner is told of the GPU, and which features the device has.
import type { DeviceCaps } from "wgemm";

export const toldLevels = ["name", "vendor", "nothing"] as const;
export type Told = (typeof toldLevels)[number];

/** "plain" is without f16 and subgroup matrices, which Chromium withholds on NVIDIA's GPUs. */
export const featureSets = ["all", "plain"] as const;
export type Features = (typeof featureSets)[number];

export function capsWhenTold(caps: DeviceCaps, told: Told): DeviceCaps {
  if (told === "name") return caps;
  const vendor = told === "vendor" ? (caps.vendor ?? "") : "";
  return { ...caps, vendor, architecture: "", description: "" };
}

const hiddenFields: Record<Told, string[]> = {
  name: [],
  vendor: ["architecture", "device", "description"],
  nothing: ["vendor", "architecture", "device", "description"],
};

/** An adapter that tells only this much, for `createContext`. */
export function adapterWhenTold({ info }: GPUAdapter, told: Told): GPUAdapter {
  const get = (_: object, field: string) =>
    hiddenFields[told].includes(field) ? "" : Reflect.get(info, field);
  return { info: new Proxy(info, { get }) } as GPUAdapter;
}
