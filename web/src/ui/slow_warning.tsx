import type { Gpu } from "../adapter/use_gpu.ts";
import { Notice } from "./parts.tsx";

/** Rough rates of a plain kernel, where there is no calibration to take a tenth of. */
const CPU_FLOPS_PER_SECOND = 2e8;
const GPU_FLOPS_PER_SECOND = 2e11;
/** To be verified, warmed up and timed, a kernel runs at least this often. */
const RUNS_A_KERNEL = 6;
const LONG_SECONDS = 100;

function roughly(seconds: number): string {
  if (seconds > 2 * 86400) return "days";
  return seconds > 3600 ? "hours" : "minutes";
}

/** Warns if timing that many kernels, of `flops` each, would try a visitor's patience. */
export function SlowWarning(props: { gpu: Gpu; flops: number; kernels: number }) {
  const { context, isSoftware } = props.gpu;
  const rate = isSoftware
    ? CPU_FLOPS_PER_SECOND
    : (context.calibration?.flopsPerSecond ?? 0) / 10 || GPU_FLOPS_PER_SECOND;
  const seconds = (props.flops * props.kernels * RUNS_A_KERNEL) / rate;
  if (seconds < LONG_SECONDS) return null;
  return (
    <Notice isWarning>
      {isSoftware ? "This adapter runs on the CPU, where" : "On this GPU"} this size may take{" "}
      {roughly(seconds)}. Cancel has to wait for the kernel that is running.
    </Notice>
  );
}
