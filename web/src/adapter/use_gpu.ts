import { useEffect, useState } from "preact/hooks";
import { type Context, createContext, requestDevice, WgemmError } from "wgemm";
import { messageOf } from "../ui/format.ts";

export interface Gpu {
  context: Context;
  name: string;
  /** It runs on the CPU, so the default sizes are smaller. */
  isSoftware: boolean;
}

export type Obstacle = "insecure" | "no-webgpu" | "no-adapter" | "failed";

export type GpuState =
  | { status: "opening" }
  | { status: Obstacle; message: string }
  | { status: "ready"; gpu: Gpu }
  | { status: "lost"; gpu: Gpu; message: string };

async function openGpu(): Promise<Gpu> {
  const { device, adapter } = await requestDevice();
  const context = await createContext(device, { adapter });
  const { vendor, architecture, description } = context.caps;
  const name = description || `${vendor} ${architecture}`.trim() || "Unnamed adapter";
  return { context, name, isSoftware: adapter.info.isFallbackAdapter };
}

function obstacleOf(error: unknown): Obstacle {
  if (!isSecureContext) return "insecure";
  if (!navigator.gpu) return "no-webgpu";
  return error instanceof WgemmError && error.code === "no-adapter" ? "no-adapter" : "failed";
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
