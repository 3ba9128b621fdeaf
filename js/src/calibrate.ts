// Times each probe that the core asks for, until it has a calibration.
import type { Compiler } from "./compiler.js";
import type { Shader } from "./plan.js";
import { ProbeBench, type ProbeRun } from "./probe_bench.js";
import { markAsNew } from "./result_dates.js";
import { Stopwatch } from "./stopwatch.js";
import type { Calibration } from "./tuning.js";

export async function calibrate(compiler: Compiler): Promise<Calibration> {
  const { gpu, core, caps } = compiler;
  const { exports } = core;
  const shaders = core.exchange<Shader[]>(caps, exports.calibrationCreate);
  const replay = core.numbers().number();

  const runProbes = async (bench: ProbeBench, watch: Stopwatch) => {
    for (;;) {
      const next: ProbeRun | Calibration = core.exchange(null, () =>
        exports.calibrationPropose(replay),
      );
      if ("adapter" in next) return next;
      // Without a figure, the result would replace a calibration that has it.
      const record = await bench.prepare(next, false);
      const { wallSeconds = 0, gpuSeconds = 0 } = record ? await watch.time(record) : {};
      core.check(exports.calibrationReport(replay, wallSeconds, gpuSeconds, !record));
    }
  };
  try {
    const calibration = await ProbeBench.with(compiler, shaders, (bench) =>
      Stopwatch.with(gpu, (watch) => runProbes(bench, watch)),
    );
    compiler.addTuning({ version: 1, entries: [], calibrations: [calibration] });
    markAsNew(calibration);
    return calibration;
  } finally {
    exports.calibrationDestroy(replay);
  }
}

export function findCalibration({ core, caps, tuning }: Compiler): Calibration | undefined {
  const request = [caps, JSON.stringify(tuning)];
  return core.exchange<Calibration | null>(request, core.exports.calibrationFind) ?? undefined;
}
