// `./run bench host`.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { markdownTable } from "markdown-table";
import { figure } from "../report/cells.ts";
import { type HostCases, type HostCosts, measureHostCosts } from "./costs.ts";
import { SCRATCH_SIZES, scratchShares } from "./scratch.ts";

/** In microseconds, and for encoding as a ratio to the bare calls. */
const LIMITS = { plan: 200, bind: 20, encode: 2 };

const against = (value: number, limit: number) =>
  value > limit ? `**${figure(value)}**` : figure(value);

function describe({ runtime, adapter, problems, growth }: HostCosts): string {
  const head = [
    "µs",
    "Plan anew",
    "Compile again",
    "Bind, beyond WebGPU",
    "WebGPU's part",
    "Encode",
    "Over bare calls",
  ];
  const rows = Object.entries(problems).map(([title, costs]) => [
    title,
    against(1e6 * costs.plan, LIMITS.plan),
    against(1e6 * costs.compileAgain, LIMITS.plan),
    against(1e6 * (costs.bind - costs.bindBare), LIMITS.bind),
    figure(1e6 * costs.bindBare),
    figure(1e6 * costs.encode),
    against(costs.encode / costs.encodeBare, LIMITS.encode),
  ]);
  const kibibytes = growth.map((bytes) => Math.round(bytes / 1024)).join(", ");
  return [
    `${runtime}, ${adapter}`,
    markdownTable([head, ...rows]),
    `Resident memory grew by ${kibibytes} KiB in successive runs of 100,000 encodes.`,
  ].join("\n\n");
}

/** @param programs Builds of host/host_cost.cpp. */
export async function printHostCosts(casesPath: string, programs: string[]): Promise<void> {
  const cases: HostCases = JSON.parse(readFileSync(casesPath, "utf8"));
  console.log(
    `Medians. Bold is over a limit: ${LIMITS.plan} µs to plan, ${LIMITS.bind} µs to bind, ` +
      `${LIMITS.encode} times the bare calls to encode. Plans are for an ${cases.caps.description}.\n`,
  );
  for (const program of programs) {
    const output = execFileSync(program, [casesPath], { encoding: "utf8", stdio: "pipe" });
    console.log(`${describe(JSON.parse(output))}\n`);
  }
  console.log(`${describe(await measureHostCosts(cases))}\n`);
  const rows = Object.entries(await scratchShares(cases.caps)).map(([name, shares]) => [
    name,
    ...shares.map((share) => share.toFixed(2)),
  ]);
  console.log(
    markdownTable([
      ["Scratch over operands, f16", ...SCRATCH_SIZES.map((size) => `S = ${size}`)],
      ...rows,
    ]),
  );
}
