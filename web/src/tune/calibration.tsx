// Calibrating the GPU, and what that found.
import { useState } from "preact/hooks";
import type { Calibration, Context, TuningTable } from "wgemm";
import { formatBytes, formatNumber, formatSeconds } from "../ui/format.ts";
import { CardHead, Facts, Notice } from "../ui/parts.tsx";
import { useJob } from "../ui/use_job.tsx";

export function Figures(props: { calibration: Calibration; isNamed?: boolean }) {
  const { calibration: found, isNamed } = props;
  const shown = (value: number, format: (value: number) => string) =>
    value > 0 ? format(value) : "not measured";
  const rate = (unit: string) => (value: number) => `${formatNumber(value / 1e9)} ${unit}`;
  return (
    <Facts
      items={{
        ...(isNamed && { Adapter: found.adapter }),
        "Compute units": shown(found.computeUnits, String),
        "f32 peak": shown(found.flopsPerSecond, rate("GFLOP/s")),
        "Matrices' peak": shown(found.matrixFlopsPerSecond, rate("GFLOP/s")),
        Bandwidth: shown(found.bytesPerSecond, rate("GB/s")),
        "One launch": shown(found.launchSeconds, formatSeconds),
        "Memory a unit": shown(found.workgroupBytesPerUnit, formatBytes),
        "Registers a thread": shown(found.registersPerThread, String),
      }}
    />
  );
}

export function Calibrations({ table }: { table: TuningTable }) {
  return table.calibrations?.map((calibration) => (
    <Figures key={JSON.stringify(calibration)} calibration={calibration} isNamed />
  ));
}

export function CalibrationCard({ context }: { context: Context }) {
  const job = useJob();
  const [outcome, setOutcome] = useState("");
  const calibrate = async () => {
    setOutcome("Measuring…");
    try {
      const { computeUnits } = await context.calibrate();
      setOutcome(computeUnits > 0 ? "Calibrated." : "The GPU is too busy to measure. Try again.");
    } catch (error) {
      setOutcome("");
      throw error;
    }
  };
  return (
    <div class="card">
      <CardHead title="Calibration">
        <button type="button" disabled={job.mustWait} onClick={() => job.start(calibrate)}>
          Calibrate
        </button>
      </CardHead>
      <p class="muted">
        A browser hides how large its GPU is. Measuring that takes about a second, and improves the
        choice of kernel for every problem. The result goes into the table below.
      </p>
      <div aria-live="polite">{outcome && <Notice>{outcome}</Notice>}</div>
      {job.error && <Notice isError>{job.error}</Notice>}
    </div>
  );
}
