import { useState } from "preact/hooks";
import type { Gpu } from "../adapter/use_gpu.ts";
import { SelectField } from "../ui/fields.tsx";
import { Intro } from "../ui/parts.tsx";
import { SlowWarning } from "../ui/slow_warning.tsx";
import { JobForm, type Report, useJob } from "../ui/use_job.tsx";
import { RunSwitch, useRuns } from "../ui/use_runs.tsx";
import { CalibrationCard } from "./calibration.tsx";
import { defaultForm, flopsOf, ProblemFields, problemOf, titleOf } from "./problem_fields.tsx";
import { TuningCard } from "./table.tsx";
import { type Heat, Trials } from "./trials.tsx";
import { type Outcome, Winner } from "./winner.tsx";

const budgets = [3, 10, 30, 120];
/** The present choice and the default are timed whatever the budget. */
const LEAST_KERNELS = 2;

interface Search {
  title: string;
  heats: Heat[];
  outcome?: Outcome;
}

export function Tune({ gpu }: { gpu: Gpu }) {
  const { context } = gpu;
  const job = useJob();
  const [form, setForm] = useState(defaultForm(gpu.isSoftware));
  const [seconds, setSeconds] = useState(10);
  const runs = useRuns<Search>();
  const { shown } = runs;

  async function tune(signal: AbortSignal, report: Report) {
    const problem = problemOf(form);
    const title = titleOf(form);
    let heats: Heat[] = [];
    const tuned = await context.tune(problem, {
      seconds,
      signal,
      onTrial(trial, { leader, fraction, wrong }) {
        heats = [...heats, { ...trial, wrong, leader: leader.kernel }];
        runs.showPartial({ title, heats });
        report(fraction, `${heats.length} tried`);
      },
    });
    const op = await context.compile(problem, { kernel: tuned.entry.kernel });
    const show = tuned.cancelled ? runs.showPartial : runs.showFinished;
    show({ title, heats, outcome: { tuned, plan: op.plan() } });
  }

  return (
    <>
      <Intro title="The best kernel for your GPU">
        The tuner tries tiles, register blocks and splits, best guess first, and checks each result
        before it times it. The table that it makes works in JavaScript and in C++.
      </Intro>
      <JobForm
        job={job}
        label="Tune"
        work={tune}
        warning={<SlowWarning gpu={gpu} flops={flopsOf(form)} kernels={LEAST_KERNELS} />}
      >
        <ProblemFields form={form} change={(part) => setForm((rest) => ({ ...rest, ...part }))} />
        <SelectField
          label="Budget"
          options={budgets.map((budget) => [budget, `${budget} s`])}
          value={seconds}
          onChange={setSeconds}
        />
      </JobForm>
      {!job.isRunning && <RunSwitch runs={runs} noun="search" />}
      {shown ? (
        <Trials heats={shown.heats} defaultKernel={shown.outcome?.tuned.entry.defaultKernel} />
      ) : (
        <p class="empty">Each candidate appears here once it is tried.</p>
      )}
      {shown?.outcome && <Winner title={shown.title} {...shown.outcome} />}
      <CalibrationCard context={context} />
      <TuningCard context={context} />
    </>
  );
}
