// Asks the command line what it would compile for a device.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { DeviceCaps, Plan, Shader, Verdict } from "../../js/src/plan.ts";
import type { Random } from "../../js/test/property/random.ts";
import { wgemmPath } from "./paths.ts";

export class Planner {
  readonly #capsPath: string;

  /** `name` tells its file from those of the other planners in `folder`. */
  constructor(caps: DeviceCaps, folder: string, name: string) {
    this.#capsPath = join(folder, `told-${name}.json`);
    writeFileSync(this.#capsPath, JSON.stringify(caps));
  }

  async shaders(problem: string): Promise<Shader[]> {
    return (await this.#ask<Plan>("emit", problem)).shaders;
  }

  /**
   * Up to `count` kernels of each family that the planner was free to choose. Another size, a
   * calibration or a new cost model may choose any of them.
   */
  async runnersUp(problem: string, count: number, random: Random): Promise<string[]> {
    if (count === 0) return [];
    const { verdicts } = await this.#ask<{ verdicts: Verdict[] }>("explain", problem);
    const kernels = verdicts.filter(({ applies }) => applies).map(({ kernel }) => kernel);
    const families = Map.groupBy(random.shuffled(kernels.sort()), (name) => name.split(":")[0]);
    return [...families.values()].flatMap((family) => family.slice(0, count));
  }

  async #ask<T>(command: string, problem: string): Promise<T> {
    const words = [command, ...problem.split(" "), "--caps", this.#capsPath, "--untuned", "--json"];
    const { stdout } = await promisify(execFile)(wgemmPath, words, {
      maxBuffer: Number.POSITIVE_INFINITY,
    });
    return JSON.parse(stdout);
  }
}
