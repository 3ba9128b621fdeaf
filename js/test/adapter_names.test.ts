// What each implementation reports, as read in its source, and what the planner is told of it.
import { afterEach, expect, test, vi } from "vitest";
import { createContext, type DeviceCaps, requestDevice } from "wgemm";
import { lavapipe } from "./node/dawn.ts";

const { device } = await requestDevice({ gpu: lavapipe() });
afterEach(() => vi.unstubAllGlobals());

const chrome = "Mozilla/5.0 AppleWebKit/537.36 Chrome/156.0.0.0 Safari/537.36";
const safari = "Mozilla/5.0 AppleWebKit/605.1.15 Version/26.0 Safari/605.1.15";
const firefox = "Mozilla/5.0 Gecko/20100101 Firefox/147.0";
const mesa = { vendor: "mesa", architecture: "software" };
const apple = { vendor: "apple", architecture: "apple", device: "apple", description: "apple" };

test.each<[string, userAgent: string, platform: string, info: object, DeviceCaps]>([
  [
    "Asahi",
    chrome,
    "Linux aarch64",
    { ...mesa, isFallbackAdapter: false },
    { vendor: "apple", architecture: "", backend: "vulkan" },
  ],
  ["lavapipe", chrome, "Linux x86_64", { ...mesa, isFallbackAdapter: true }, mesa],
  [
    "Chrome on Windows",
    chrome,
    "Win32",
    { vendor: "qualcomm", architecture: "adreno-7xx" },
    { vendor: "qualcomm", architecture: "adreno-7xx", implementation: "dawn", backend: "d3d12" },
  ],
  ["Chrome's developer features", chrome, "Win32", { backend: "vulkan" }, { backend: "vulkan" }],
  ["Chrome on OpenGL", chrome, "Linux armv81", { backend: "openGLES" }, { backend: "" }],
  [
    "Safari, once it lists matrices",
    safari,
    "iPhone",
    { ...apple, subgroupMatrixConfigs: [] },
    { vendor: "apple", description: "apple", implementation: "", backend: "metal" },
  ],
  [
    "Firefox on a CPU",
    firefox,
    "Win32",
    { isFallbackAdapter: true },
    { vendor: "", architecture: "software", implementation: "", backend: "d3d12" },
  ],
  [
    "Dawn for Node",
    "Node.js/22",
    "MacIntel",
    { device: "apple-m2", description: "Metal driver on macOS", subgroupMatrixConfigs: [] },
    { description: "apple-m2", implementation: "dawn", backend: "metal" },
  ],
])("%s", async (_, userAgent, platform, info, expected) => {
  vi.stubGlobal("navigator", { userAgent, platform });
  const context = await createContext(device, { adapter: { info } as GPUAdapter });
  expect(context.caps).toMatchObject(expected);
});
