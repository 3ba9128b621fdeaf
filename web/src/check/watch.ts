// Waits for work on the GPU, unless a cancel or a loss comes first. Work that hangs cannot hold those up.
import { hasCode } from "../ui/errors.ts";

/** WebGPU may refuse a call for a loss a little before it tells of the loss. */
const LOSS_NOTICE_MS = 1000;

/** Ends a check. */
export class Stop {
  constructor(
    readonly status: "cancelled" | "gpu-lost",
    readonly loss?: string,
  ) {}
}

/** A lost device maps no buffer. */
async function responds(device: GPUDevice): Promise<boolean> {
  const buffer = device.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ });
  try {
    await buffer.mapAsync(GPUMapMode.READ);
    return true;
  } catch {
    return false;
  } finally {
    buffer.destroy();
  }
}

/** The result rejects with a `Stop`, or with the work's own error if the devices are still sound. */
export function watch(devices: GPUDevice[], signal: AbortSignal) {
  const stopped = new Promise<Stop>((resolve) => {
    signal.addEventListener("abort", () => resolve(new Stop("cancelled")));
    for (const { lost } of devices) {
      lost.then(({ reason, message }) => resolve(new Stop("gpu-lost", `${reason}: ${message}`)));
    }
  });
  const blame = async (error: unknown): Promise<never> => {
    const isSound = (await Promise.all(devices.map(responds))).every(Boolean);
    if (isSound && !hasCode(error, "device-lost")) throw error;
    await new Promise((resolve) => setTimeout(resolve, LOSS_NOTICE_MS));
    throw new Stop("gpu-lost", String(error));
  };
  return async <T>(work: () => Promise<T>): Promise<T> => {
    if (signal.aborted) throw new Stop("cancelled");
    const outcome = await Promise.race([stopped, work().catch(blame)]);
    if (outcome instanceof Stop) throw outcome;
    return outcome as T;
  };
}
