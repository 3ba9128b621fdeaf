// How much of the tuner's speed the planner keeps on the held-out layers, by what it is told.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import type { TuningTable } from "wgemm";
import { titleOf } from "../suite.ts";
import { layerAt } from "./layers.ts";
import type { Call, Pool } from "./pool.ts";
import { type Features, featureSets, toldLevels } from "./told.ts";

interface Timed {
  kernel: string;
  seconds: number;
}

const settings = [...toldLevels, "calibrated"] as const;
type Setting = (typeof settings)[number];

interface Row {
  model: string;
  title: string;
  features: Features;
  tuned: Timed & { trials: number };
  chosen: Record<Setting, Timed>;
}

interface Floors {
  date: string;
  adapter: string;
  driver: string;
  calibrations: Partial<Record<Features, TuningTable>>;
  rows: Row[];
}

const labels: Record<Setting, string> = {
  name: "The GPU's name",
  vendor: "The vendor",
  nothing: "Nothing",
  calibrated: "Nothing, after calibration",
};

/** The tuner always tries the planner's own choice, so it finds nothing slower than that. */
const shareOf = ({ tuned, chosen }: Row, setting: Setting) =>
  Math.min(tuned.seconds, chosen.name.seconds) / chosen[setting].seconds;

function summary({ rows }: Floors): string {
  const lines = settings.map((setting) => {
    const shares = rows.map((row) => shareOf(row, setting));
    const mean = Math.exp(shares.reduce((sum, share) => sum + Math.log(share), 0) / rows.length);
    const worst = Math.min(...shares);
    const { model, features } = rows[shares.indexOf(worst)] as Row;
    const where = features === "plain" ? `${model}, without matrices` : model;
    return `| ${labels[setting]} | ${mean.toFixed(3)} | ${worst.toFixed(2)} | ${where} |`;
  });
  const head = "| The planner is told | Geometric mean | Worst | Which is |\n|---|---|---|---|";
  return [head, ...lines].join("\n");
}

/** If the file exists, its tuned kernels are timed again and not searched for. */
export async function floors(pool: Pool, path: string, chosen: number[], seconds: number) {
  const { caps, driver } = await pool.call("describe");
  const adapter = caps.description ?? "";
  const old: Floors | undefined = existsSync(path)
    ? JSON.parse(readFileSync(path, "utf8"))
    : undefined;
  if (old && old.adapter !== adapter) {
    throw new Error(`${path} is of ${old.adapter}, and this is ${adapter}`);
  }
  const date = new Date().toISOString().slice(0, 10);
  const result: Floors = { date, adapter, driver, calibrations: {}, rows: [] };
  for (const features of featureSets) {
    result.calibrations[features] = await pool.call("calibrate", features);
  }

  const rowOf = async (call: Call, layer: number, features: Features): Promise<Row> => {
    const { model = "", cases } = layerAt(layer);
    const title = cases.map(titleOf).join();
    const { kernel, trials } =
      old?.rows.find((row) => row.title === title && row.features === features)?.tuned ??
      (await call("tune", layer, features, seconds));
    const tuning = result.calibrations[features] as TuningTable;
    const timeAll = async () => ({
      tuned: await call("measure", layer, features, "name", { kernel }),
      name: await call("measure", layer, features, "name", {}),
      vendor: await call("measure", layer, features, "vendor", {}),
      nothing: await call("measure", layer, features, "nothing", {}),
      calibrated: await call("measure", layer, features, "nothing", { tuning }),
    });
    // Now and then a whole timing is a third too long, so the shorter of two counts.
    const [timed, again] = [await timeAll(), await timeAll()];
    for (const key of ["tuned", ...settings] as const) {
      timed[key].seconds = Math.min(timed[key].seconds, again[key].seconds);
    }
    const { tuned, ...chosen } = timed;
    return { model, title, features, tuned: { ...tuned, trials }, chosen };
  };
  // The further features serve only f16.
  const tasks = chosen.flatMap((layer) =>
    featureSets
      .filter((features) => features === "plain" || layerAt(layer).fixed.a.dtype === "f16")
      .map((features) => ({ layer, features })),
  );
  const rows: Row[] = [];
  await pool.each([...tasks.entries()], async (call, [index, { layer, features }]) => {
    rows[index] = await rowOf(call, layer, features);
    result.rows = rows.filter(Boolean);
    writeFileSync(path, `${JSON.stringify(result, null, 1)}\n`);
    console.error(`${result.rows.length} of ${tasks.length}`);
  });
  if (result.rows.length < tasks.length) throw new Error("some layers failed, as shown above");
  console.log(summary(result));
}
