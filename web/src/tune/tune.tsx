import { useState } from "preact/hooks";
import type { Trial } from "wgemm";
import type { Gpu } from "../adapter/use_gpu.ts";
import { SelectField } from "../ui/fields.tsx";
import { Intro } from "../ui/parts.tsx";
import { JobForm, type Report, useJob } from "../ui/use_job.tsx";
import { CalibrationCard } from "./calibration.tsx";
import { defaultForm, ProblemFields, problemOf } from "./problem_fields.tsx";
import { TuningCard } from "./table.tsx";
import { Trials } from "./trials.tsx";
import { type Outcome, Winner } from "./winner.tsx";

const budgets = [3, 10, 30, 120];

export function Tune({ gpu }: { gpu: Gpu }) {
  const { context } = gpu;
  const job = useJob();
  const [form, setForm] = useState(defaultForm(gpu.isSoftware));
  const [seconds, setSeconds] = useState(10);
  const [race, setRace] = useState<{ trials: Trial[]; leader?: Trial }>({ trials: [] });
  const [outcome, setOutcome] = useState<Outcome>();

  async function tune(signal: AbortSignal, report: Report) {
    const problem = problemOf(form);
    setRace({ trials: [] });
    setOutcome(undefined);
    let count = 0;
    const tuned = await context.tune(problem, {
      seconds,
      signal,
      onTrial(trial, { leader, fraction }) {
        setRace(({ trials }) => ({ trials: [...trials, trial], leader }));
        report(fraction, `${++count} tried`);
      },
    });
    const op = await context.compile(problem, { kernel: tuned.entry.kernel });
    setOutcome({ tuned, plan: op.plan() });
  }

  return (
    <>
      <Intro title="The best kernel for your GPU">
        The tuner tries tiles, register blocks and splits, best guess first, and checks each result
        before it times it. The table that it makes works in JavaScript and in C++.
      </Intro>
      <JobForm job={job} label="Tune" work={tune}>
        <ProblemFields form={form} change={(part) => setForm((rest) => ({ ...rest, ...part }))} />
        <SelectField
          label="Budget"
          options={budgets.map((budget) => [budget, `${budget} s`])}
          value={seconds}
          onChange={setSeconds}
        />
      </JobForm>
      {race.trials.length > 0 ? (
        <Trials {...race} />
      ) : (
        <p class="empty">Each candidate appears here once it is tried.</p>
      )}
      {outcome && <Winner {...outcome} />}
      <CalibrationCard context={context} />
      <TuningCard context={context} />
    </>
  );
}
