// `./run bench host`.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { markdownTable } from "markdown-table";
import { figure } from "../report/cells.ts";
import { type HostCases, type HostCosts, measureHostCosts } from "./costs.ts";
import { SCRATCH_SIZES, scratchShares } from "./scratch.ts";

/** In microseconds; for encoding a ratio to the bare calls, and for conversions nanoseconds. */
const LIMITS = { plan: 200, bind: 15, encode: 2, conversion: 5 };

const against = (value: number, limit: number) =>
  value > limit ? `**${figure(value)}**` : figure(value);

function describe({ runtime, adapter, problems, growth, conversions }: HostCosts): string {
  const head = [
    "µs",
    "Plan anew",
    "Compile again",
    "Bind, beyond WebGPU",
    "The same again",
    "WebGPU's part",
    "Resize",
    "Encode",
    "Over bare calls",
  ];
  const rows = Object.entries(problems).map(([title, costs]) => [
    title,
    against(1e6 * costs.plan, LIMITS.plan),
    against(1e6 * costs.compileAgain, LIMITS.plan),
    against(1e6 * costs.bind, LIMITS.bind),
    against(1e6 * costs.bindAgain, LIMITS.bind),
    figure(1e6 * costs.bindBare),
    figure(1e6 * costs.resize),
    figure(1e6 * costs.encode),
    against(costs.encode / costs.encodeBare, LIMITS.encode),
  ]);
  const grown = Object.entries(growth).map(([work, runs]) => [
    work,
    ...runs.map((bytes) => (bytes / 2 ** 20).toFixed(1)),
  ]);
  const converted = Object.entries(conversions).map(
    ([name, seconds]) => `${name} ${against(1e9 * seconds, LIMITS.conversion)}`,
  );
  return [
    `${runtime}, ${adapter}`,
    markdownTable([head, ...rows]),
    markdownTable([["Growth of resident memory, MiB", "First run", "Second", "Third"], ...grown]),
    `Nanoseconds a value: ${converted.join(", ")}.`,
  ].join("\n\n");
}

/** @param programs Builds of host/host_cost.cpp. */
export async function printHostCosts(casesPath: string, programs: string[]): Promise<void> {
  const cases: HostCases = JSON.parse(readFileSync(casesPath, "utf8"));
  console.log(
    `Medians. Bold is over a limit: ${LIMITS.plan} µs to plan, ${LIMITS.bind} µs to bind, ` +
      `${LIMITS.encode} times the bare calls to encode, ${LIMITS.conversion} ns to convert. ` +
      `Plans are for an ${cases.caps.description}.\n`,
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
