// Which kernels and devices Check runs each case on. All of them would take several minutes.
import type { DeviceCaps } from "wgemm";
import {
  type Case,
  type DeviceKind,
  familyOf,
  type Job,
  jobsOf,
} from "../../js/test/corpus/case.ts";
import { isOffered } from "../../js/test/corpus/runner.ts";

export function needsFeature(kernel: string): boolean {
  return !isOffered(kernel, {});
}

/** A case runs on the adapter's device if it may, and also on the default one if f16 differs there. */
function isOnChosenDevice({ testCase, device }: Job, hasF16: boolean): boolean {
  if (device === "adapter" || testCase.devices?.includes("adapter") === false) return true;
  return hasF16 && JSON.stringify(testCase.problem).includes('"f16"');
}

/** One job is enough for each of these. Features vary most between vendors, so each case tries them. */
function groundOf({ testCase, kernel }: Job): string {
  return `${needsFeature(kernel) ? testCase.name : testCase.problem.op} ${familyOf(kernel)}`;
}

/** The plainest come first, so that a GPU which is lost over a hard one has told something by then. */
function byDifficulty(one: Job, other: Job): number {
  const lengthOf = ({ testCase }: Job) => JSON.stringify(testCase.problem).length;
  const byFeature = Number(needsFeature(one.kernel)) - Number(needsFeature(other.kernel));
  const byFamily = Number(other.kernel === "naive") - Number(one.kernel === "naive");
  return byFeature || byFamily || lengthOf(one) - lengthOf(other);
}

/** Each case's quick kernels, and of its others the first to reach new ground. */
export function chooseJobs(cases: Case[], caps: Record<DeviceKind, DeviceCaps>): Job[] {
  const offered = jobsOf(cases).filter(
    (job) =>
      isOffered(job.kernel, caps[job.device]) &&
      isOnChosenDevice(job, Boolean(caps.adapter.shaderF16)),
  );
  const isQuick = ({ testCase, kernel }: Job) => testCase.quick?.includes(kernel) ?? true;
  const reached = new Set(offered.filter(isQuick).map(groundOf));
  const chosen = offered.filter((job) => {
    const isNew = !reached.has(groundOf(job));
    reached.add(groundOf(job));
    return isNew || isQuick(job);
  });
  return chosen.sort(byDifficulty);
}
