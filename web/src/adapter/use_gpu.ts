import { useEffect, useState } from "preact/hooks";
import { type Context, createContext, type RequestDeviceOptions, requestDevice } from "wgemm";
import { hasCode, messageOf } from "../ui/errors.ts";

export interface Gpu {
  context: Context;
  adapter: GPUAdapter;
  name: string;
  /** It runs on the CPU, so the default sizes are smaller. */
  isSoftware: boolean;
}

/** Not every browser calls these fallback adapters. */
const softwareNames = /swiftshader|llvmpipe|lavapipe|basic render|\bwarp\b/i;

export type Obstacle = "insecure" | "no-webgpu" | "no-adapter" | "failed";

export type GpuState =
  | { status: "opening" }
  | { status: Obstacle; message: string }
  | { status: "ready"; gpu: Gpu }
  | { status: "lost"; gpu: Gpu; message: string };

export async function openGpu(options: RequestDeviceOptions = {}): Promise<Gpu> {
  const { device, adapter } = await requestDevice(options);
  const context = await createContext(device, { adapter });
  const { vendor, architecture, description } = context.caps;
  const name = description || `${vendor} ${architecture}`.trim() || "Unnamed adapter";
  const isSoftware =
    adapter.info.isFallbackAdapter || softwareNames.test(`${architecture} ${name}`);
  return { context, adapter, name, isSoftware };
}

function obstacleOf(error: unknown): Obstacle {
  if (!isSecureContext) return "insecure";
  if (!navigator.gpu) return "no-webgpu";
  return hasCode(error, "no-adapter") ? "no-adapter" : "failed";
}

export function useGpu(): GpuState {
  const [state, setState] = useState<GpuState>({ status: "opening" });
  useEffect(() => {
    openGpu().then(
      async (gpu) => {
        setState({ status: "ready", gpu });
        const { message } = await gpu.context.device.lost;
        setState({ status: "lost", gpu, message });
      },
      (error) => setState({ status: obstacleOf(error), message: messageOf(error) }),
    );
  }, []);
  return state;
}
