// The check's output, and the manual's copy of its table.
import { readFileSync, writeFileSync } from "node:fs";
import { versions } from "./compiler.ts";
import type { Gpu } from "./gpus.ts";
import { manualPath } from "./paths.ts";
import type { Kernel } from "./survey.ts";

/** One GPU's shaders, each once however often it was chosen. */
export interface Findings {
  gpu: Gpu;
  named: Kernel[];
  /** Chosen with no name. They do not fail the check. */
  unnamed: Kernel[];
}

export function findingsOf(gpu: Gpu, kernels: readonly Kernel[]): Findings {
  const distinct = (some: Kernel[]) => [...new Map(some.map((one) => [one.path, one])).values()];
  return {
    gpu,
    named: distinct(kernels.filter(({ told }) => told !== "nothing")),
    unnamed: distinct(kernels.filter(({ told }) => told === "nothing")),
  };
}

export function isFaulty({ faults }: Kernel): boolean {
  return faults.length > 0;
}

export function describeKernel(gpu: Gpu, kernel: Kernel): string {
  const { features, told, problem, shader, faults, spills, spillsInLoops, waves } = kernel;
  const naming = told === "nothing" ? told : `the ${told}`;
  return [
    `${gpu.title}, ${features} features, told ${naming}: ${problem}`,
    `  ${shader.label}: ${faults.join(", ") || "passes"}`,
    `  ${spills} spills, ${spillsInLoops} scratch accesses in loops, ` +
      `${waves} of ${gpu.waveSlots} waves, subgroups of ${kernel.subgroupSize}`,
    `  ${kernel.path}`,
  ].join("\n");
}

const faultyShare = (kernels: Kernel[]) =>
  `${kernels.filter(isFaulty).length} of ${kernels.length}`;
const mostSpills = (kernels: Kernel[]) => Math.max(...kernels.map(({ spills }) => spills));

function row({ gpu, named, unnamed }: Findings): (string | number)[] {
  return [
    gpu.title,
    faultyShare(named),
    mostSpills(named),
    `${Math.min(...named.map(({ waves }) => waves))} of ${gpu.waveSlots}`,
    ...(unnamed.length > 0 ? [faultyShare(unnamed), mostSpills(unnamed)] : []),
  ];
}

export function table(findings: readonly Findings[], problems: number): string {
  const rows = findings.map(row);
  const headings = [
    ...["GPU", "Shaders at fault", "Most spills", "Fewest waves"],
    ...["No name: at fault", "No name: most spills"],
  ].slice(0, rows[0].length);
  const line = (cells: (string | number)[]) => `| ${cells.join(" | ")} |`;
  return [
    line(headings),
    `|---|${"---:|".repeat(headings.length - 1)}`,
    ...rows.map(line),
    "",
    `${problems} problems, compiled by ${versions}, and not run.`,
  ].join("\n");
}

export function updateManual(newTable: string): void {
  const marked = /(?<=^<!-- check vendors -->\n).*(?=\n<!-- end -->$)/ms;
  const manual = readFileSync(manualPath, "utf8");
  if (!marked.test(manual)) throw new Error(`${manualPath} lacks the marks round its table`);
  writeFileSync(manualPath, manual.replace(marked, newTable));
}
