import { useState } from "preact/hooks";
import type { Gpu } from "../adapter/use_gpu.ts";
import { SelectField } from "../ui/fields.tsx";
import { DownloadButton, Intro } from "../ui/parts.tsx";
import { SlowWarning } from "../ui/slow_warning.tsx";
import { JobForm, type Report, useJob } from "../ui/use_job.tsx";
import { RunSwitch, useRuns } from "../ui/use_runs.tsx";
import { AcrossSizes } from "./across_sizes.tsx";
import { Ladder } from "./ladder.tsx";
import { runSweeps, type Step, toCsv } from "./run.ts";

const sizes = [64, 128, 256, 512, 1024, 2048, 4096];
/** About as many kernels as the ladder has. */
const RUNGS = 14;

export function Sweep({ gpu }: { gpu: Gpu }) {
  const { context, name, isSoftware } = gpu;
  const job = useJob();
  const [size, setSize] = useState(isSoftware ? 128 : 512);
  const runs = useRuns<Step[]>();
  const steps = runs.shown ?? [];
  const [ladder, ...smaller] = steps;
  const toJson = () => JSON.stringify({ device: context.caps, sweeps: steps }, null, 2);

  async function sweep(signal: AbortSignal, report: Report) {
    const finished = await runSweeps(context, size, { signal, report, show: runs.showPartial });
    if (finished) runs.showFinished(finished);
  }

  return (
    <>
      <Intro title="Where the speed comes from">
        A ladder of kernels, from one output a thread to the tensor cores. Each is checked against
        float64 before it is timed. A fast GPU needs a size of 2048 or more to show its best. The
        first sweep begins by calibrating the GPU.
      </Intro>
      <JobForm
        job={job}
        label="Run the sweep"
        work={sweep}
        warning={<SlowWarning gpu={gpu} flops={2 * size ** 3} kernels={RUNGS} />}
      >
        <SelectField
          label="Size"
          options={sizes.map((option) => [option, `${option} × ${option}`])}
          value={size}
          onChange={setSize}
        />
      </JobForm>
      {!job.isRunning && <RunSwitch runs={runs} noun="sweep" />}
      {ladder ? (
        <Ladder steps={[ladder, ...smaller]}>
          <DownloadButton name="wgemm-sweep.json" text={toJson}>
            Download JSON
          </DownloadButton>
          <DownloadButton name="wgemm-sweep.csv" text={() => toCsv(name, steps)}>
            Download CSV
          </DownloadButton>
        </Ladder>
      ) : (
        <p class="empty">Each rung appears here once it is measured.</p>
      )}
      <AcrossSizes steps={steps} />
    </>
  );
}
