// Which kernels of a layer are worth timing, and in what order.
import { createPlanner, type DeviceCaps, type Verdict } from "wgemm";
import { layerAt } from "./layers.ts";
import { capsWhenTold, featureSets, type Told, toldLevels } from "./told.ts";

/** One shader, and where to time it. */
export interface Job {
  layer: number;
  /** Its name without `split`. */
  kernel: string;
  split: boolean;
  /** The lower the sooner. */
  priority: number;
  /** Where a planner chooses it: a size's index, and the slices. */
  wins: [number, number][];
  /** By the size's index: the slices that a planner wanted, and the time past which none is timed. */
  sizes: Record<number, { slices: number[]; hopeless: number }>;
}

/** The model must be most exact where the name is known, so more of those kernels are timed. */
const delays: Record<Told, number> = { name: 1, vendor: 3, nothing: 5 };
/** Holds a kernel back for each better one of its family, so that other families get their turn. */
const SAME_FAMILY = 1.015;
const HOPELESS_RATIO = 3;
const MOST_FOR_A_SIZE = 80;

/** Settings that the planner leaves at one value, and that the tuner often changes. */
const alterations: [RegExp, string][] = [
  [/leave=0/, "leave=1"],
  [/leave=1/, "leave=0"],
  [/prefetch=0/, "prefetch=1"],
  [/prefetch=1/, "prefetch=0"],
  [/buffers=1/, "buffers=2"],
  [/buffers=2/, "buffers=1"],
  [/codes=32/, "codes=16"],
  [/columns=4/, "columns=8"],
  [/depth=2/, "depth=4"],
];

function shortList(verdicts: Verdict[]): Verdict[] {
  const counts = new Map<string, number>();
  const scored = verdicts.map((verdict) => {
    const [family = ""] = verdict.kernel.split(":");
    const better = counts.get(family) ?? 0;
    counts.set(family, better + 1);
    return { verdict, score: verdict.estimatedSeconds * SAME_FAMILY ** better };
  });
  const sorted = scored.toSorted((left, right) => left.score - right.score);
  return sorted.slice(0, MOST_FOR_A_SIZE).map(({ verdict }) => verdict);
}

export async function jobsOf(layer: number, caps: DeviceCaps): Promise<Job[]> {
  const { varying, sizes } = layerAt(layer);
  const jobs = new Map<string, Job>();
  const add = (name: string, priority: number, size: number, hopeless: number) => {
    const [kernel = "", slices] = name.split(",split=");
    const key = `${kernel} ${slices !== undefined}`;
    const job = jobs.get(key) ?? { layer, kernel, split: !!slices, priority, wins: [], sizes: {} };
    jobs.set(key, job);
    job.priority = Math.min(job.priority, priority);
    if (priority === 0) job.wins.push([size, Number(slices ?? 0)]);
    const wanted = job.sizes[size] ?? { slices: [], hopeless };
    job.sizes[size] = {
      slices: [...new Set([...wanted.slices, Number(slices ?? 0)])],
      hopeless: Math.max(wanted.hopeless, hopeless),
    };
  };

  for (const features of featureSets) {
    const bounds: number[] = [];
    for (const told of toldLevels) {
      const known = { ...capsWhenTold(caps, told) };
      if (features === "plain") known.subgroupMatrix = false;
      const planner = await createPlanner(varying, known, { shippedTuning: false });
      sizes.forEach((shapes, size) => {
        const ranked = shortList(planner.explain(shapes).filter(({ applies }) => applies));
        bounds[size] ??= HOPELESS_RATIO * (ranked[0]?.estimatedSeconds ?? 0);
        const hopeless = bounds[size];
        ranked.forEach(({ kernel }, place) => {
          add(kernel, place * delays[told], size, hopeless);
          for (const [from, to] of told === "name" ? alterations : []) {
            if (from.test(kernel)) add(kernel.replace(from, to), 4 + 10 * place, size, hopeless);
          }
        });
      });
    }
  }
  return [...jobs.values()];
}
