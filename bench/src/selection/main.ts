// `./run bench selection`.
import { availableParallelism } from "node:os";
import { Command, InvalidArgumentError } from "commander";
import { titleOf } from "../suite.ts";
import { floors } from "./floors.ts";
import { layers } from "./layers.ts";
import { Pool } from "./pool.ts";
import { record } from "./record.ts";

interface Options {
  seconds: number;
  jobs: number;
  layer: string;
}

function count(text: string): number {
  if (!/^[1-9]\d{0,4}$/.test(text)) throw new InvalidArgumentError("Expected 1 to 99999.");
  return Number(text);
}

const program = new Command("./run bench selection").description(
  "Hold the choice of kernels against measured times; see docs/selection.md",
);

function define(name: string, run: typeof record, heldOutOnly: boolean): Command {
  return program
    .command(`${name} <file>`)
    .option("--jobs <n>", "processes that compile", count, availableParallelism())
    .option("--layer <text>", "only those whose title has this, as in 1x256x256", "")
    .action(async (path: string, { seconds, jobs, layer }: Options) => {
      const chosen = layers.flatMap(({ model, cases }, index) =>
        (model || !heldOutOnly) &&
        cases.some((item) => titleOf(item).replaceAll("×", "x").includes(layer))
          ? [index]
          : [],
      );
      if (chosen.length === 0) throw new Error(`no layer's title has "${layer}"`);
      const pool = new Pool(jobs);
      await run(pool, path, chosen, seconds).finally(() => pool.close());
    });
}

define("record", record, false)
  .description("time the likely kernels of every layer, or those that the file lacks")
  .option("--seconds <n>", "stop after this long", count, 400);
define("floors", floors, true)
  .description("time the planner's choices beside the tuner's, on the held-out layers")
  .option("--seconds <n>", "to tune each layer", count, 20);
program
  .command("fit [file] [names...]")
  .description(
    "fit src/cost/coefficients.cpp to a recording, or only the coefficients whose names begin so",
  );

await program.parseAsync().catch((error: Error) => program.error(`error: ${error.message}`));
