// Records the timings that the cost model is fitted to. docs/selection.md has the file's format.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import type { AnyProblem, DeviceCaps, Operands, Sizes } from "wgemm";
import type { Job } from "./jobs.ts";
import { layers } from "./layers.ts";
import type { Pool } from "./pool.ts";

interface RecordedLayer {
  heldOut: boolean;
  problem: AnyProblem;
  sizes: Operands<Sizes>[];
  /** Each is a kernel's index, and then threes: a size's index, the slices, and nanoseconds. */
  timings: number[][];
}

interface Recording {
  date: string;
  driver: string;
  caps: DeviceCaps;
  kernels: string[];
  layers: RecordedLayer[];
}

const hasTiming = (shader: number[], [size, slices]: number[]) =>
  shader.some((value, at) => at % 3 === 1 && value === size && shader[at + 1] === slices);

/** A shader to a line. */
function save(path: string, { kernels, layers: recorded, ...head }: Recording): void {
  const lines = (items: unknown[]) => items.map((item) => JSON.stringify(item)).join(",\n");
  const open = (fields: object) => JSON.stringify(fields).slice(0, -1);
  const body = recorded.map(
    ({ timings, ...rest }) => `${open(rest)},"timings":[\n${lines(timings)}]}`,
  );
  writeFileSync(
    path,
    `${open(head)},"kernels":[\n${lines(kernels)}],"layers":[\n${body.join(",\n")}]}\n`,
  );
}

/** If the file exists, only the shaders that it lacks, or lacks where they are chosen, are timed. */
export async function record(pool: Pool, path: string, chosen: number[], seconds: number) {
  const old: Recording | undefined = existsSync(path)
    ? JSON.parse(readFileSync(path, "utf8"))
    : undefined;
  const { caps, driver } = await pool.call("describe");
  if (old && old.caps.description !== caps.description) {
    throw new Error(`${path} is of ${old.caps.description}, and this is ${caps.description}`);
  }
  const kernels = old?.kernels ?? [];
  const recorded = layers.map(({ model, varying: problem, sizes }) => {
    const isSame = (layer: RecordedLayer) =>
      JSON.stringify([layer.problem, layer.sizes]) === JSON.stringify([problem, sizes]);
    return { heldOut: !!model, problem, sizes, timings: old?.layers.find(isSame)?.timings ?? [] };
  });
  const knownOf = ({ layer, kernel, split }: Job) =>
    recorded[layer]?.timings.find(
      ([id = 0, , slices]) => kernels[id] === kernel && !!slices === split,
    );
  const isRecorded = (job: Job) => {
    const known = knownOf(job);
    return known && job.wins.every((win) => hasTiming(known, win));
  };

  const start = performance.now();
  const jobs: Job[] = [];
  await pool.each(chosen, async (call, layer) => {
    jobs.push(...(await call("jobs", layer)).filter((job) => !isRecorded(job)));
  });
  jobs.sort((left, right) => left.priority - right.priority);

  const recording = { date: new Date().toISOString().slice(0, 10), driver, caps, kernels };
  const saveAll = () => save(path, { ...recording, layers: recorded });
  let done = 0;
  await pool.each(
    jobs,
    async (call, job) => {
      const timings = await call("time", job);
      if (timings.length === 0) return;
      if (!kernels.includes(job.kernel)) kernels.push(job.kernel);
      const known = knownOf(job);
      if (known) known.push(...timings.filter((timing) => !hasTiming(known, timing)).flat());
      else recorded[job.layer]?.timings.push([kernels.indexOf(job.kernel), ...timings.flat()]);
      if (++done % 250 !== 0) return;
      saveAll();
      const elapsed = ((performance.now() - start) / 1000).toFixed(0);
      console.error(`${done} of ${jobs.length} shaders after ${elapsed} s`);
    },
    seconds,
  );
  saveAll();
  console.log(`Timed ${done} shaders into ${path}.`);
}
