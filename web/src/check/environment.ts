// The build, the browser and the adapter, as a report names them.
import type { Gpu } from "../adapter/use_gpu.ts";
import type { Environment } from "./report.ts";

/** From vite.config.ts. */
declare const WGEMM_BUILD: Environment["wgemm"];

/** WebGPU's objects have their fields on their prototypes, where JSON would miss them. */
function plain(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  return Symbol.iterator in value ? Array.from(value as Iterable<unknown>, plain) : fieldsOf(value);
}

function fieldsOf(object: object): Record<string, unknown> {
  const fields: Record<string, unknown> = {};
  for (const name in object) {
    const value: unknown = Reflect.get(object, name);
    if (typeof value !== "function") fields[name] = plain(value);
  }
  return fields;
}

/** Chromium's user agent gives a fixed system and a rounded version. These hints have the real ones. */
async function readHints(): Promise<object | undefined> {
  const { userAgentData } = navigator as {
    userAgentData?: { getHighEntropyValues(hints: string[]): Promise<object> };
  };
  const hints = ["fullVersionList", "platformVersion", "architecture", "model"];
  return userAgentData?.getHighEntropyValues(hints).catch(() => undefined);
}

export async function readEnvironment({ adapter, name, isSoftware }: Gpu): Promise<Environment> {
  return {
    wgemm: WGEMM_BUILD,
    browser: { userAgent: navigator.userAgent, ...(await readHints()) },
    adapter: {
      name,
      isSoftware,
      info: fieldsOf(adapter.info),
      features: [...adapter.features].sort(),
      wgslFeatures: [...(navigator.gpu.wgslLanguageFeatures ?? [])].sort(),
      limits: fieldsOf(adapter.limits),
    },
  };
}
