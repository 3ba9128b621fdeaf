// Running the ladder, and its results as files.
import type { Context, Rung, Sweep } from "wgemm";
import type { Report } from "../ui/use_job.tsx";

/** The rungs that are also run at smaller sizes. */
export const rungsAcrossSizes = ["naive", "4x4", "auto", "auto-f16"];
const SMALLER_SIZES = 3;
export const LEAST_SIZE = 32;

/** A sweep that may still be running. */
export type Step = Pick<Sweep, "size" | "rungs"> & Partial<Sweep>;

/**
 * The whole ladder at `size`, and then a few rungs at each smaller size, in that order. Every step
 * that is shown has a rung. Gives the steps, unless it was cancelled before the last was done.
 */
export async function runSweeps(
  context: Context,
  size: number,
  { signal, report, show }: { signal: AbortSignal; report: Report; show(steps: Step[]): void },
): Promise<Step[] | undefined> {
  const sizes = Array.from({ length: 1 + SMALLER_SIZES }, (_, i) => size >> i).filter(
    (smaller) => smaller >= LEAST_SIZE,
  );
  const finished: Step[] = [];
  let total = (sizes.length - 1) * rungsAcrossSizes.length;
  let done = 0;
  if (!context.calibration) {
    // The planner's rungs would otherwise be chosen for a GPU of unknown size.
    report(0, "Calibrating…");
    await context.calibrate();
  }
  for (const current of sizes) {
    if (signal.aborted) return undefined;
    const isLadder = current === size;
    const rungs: Rung[] = [];
    if (isLadder) report(0, "Measuring the GPU's peaks…");
    const sweep = await context.sweep({
      size: current,
      rungs: isLadder ? [] : rungsAcrossSizes,
      signal,
      onRung(rung, index, count) {
        if (isLadder && index === 0) total += count;
        rungs.push(rung);
        show([...finished, { size: current, rungs: [...rungs] }]);
        report(++done / total, `${done} of ${total}: ${rung.name} at ${current}`);
      },
    });
    if (sweep.rungs.length === 0) return undefined;
    finished.push(sweep);
    show([...finished]);
    if (sweep.cancelled) return undefined;
  }
  return finished;
}

function csvField(value: unknown): string {
  const text = String(value);
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One row for each rung at each size. */
export function toCsv(adapter: string, steps: Step[]): string {
  const rows = steps.flatMap(({ size, rungs }) =>
    rungs.map(({ resources, ...rung }) => ({
      adapter,
      size,
      ...rung,
      ...resources,
      verified: !rung.error,
    })),
  );
  const lines = [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)];
  return lines.map((line) => `${line.map(csvField).join(",")}\r\n`).join("");
}
