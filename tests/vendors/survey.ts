// Plans the problems for one GPU, compiles what the planner chose, and judges it.
import type { DeviceCaps, Shader } from "../../js/src/plan.ts";
import { Random } from "../../js/test/property/random.ts";
import { type Compiled, Compiler, type Features, featureSets } from "./compiler.ts";
import type { Gpu } from "./gpus.ts";
import { Planner } from "./planner.ts";

const MOST_SPILLS = 8;
/** With less than this share of its wave slots in use, a compute unit counts as starved. */
const LEAST_OCCUPANCY = 1 / 5;

/** What the planner is told of the GPU: as a native program, as Chrome, and as Firefox would. */
const namings = ["name", "vendor", "nothing"] as const;
type Naming = (typeof namings)[number];

export interface Scope {
  problems: readonly string[];
  /** For each problem, this many more kernels of each family. */
  spread: number;
  seed: string;
  /** Whether to survey what is chosen with no name, too. */
  unnamed: boolean;
}

interface Choice {
  told: Naming;
  problem: string;
  shader: Shader;
}

export interface Kernel extends Compiled, Choice {
  features: Features;
  faults: string[];
}

function capsFor(told: Naming, caps: DeviceCaps, gpu: Gpu): DeviceCaps {
  if (told === "name") return caps;
  // No stock browser has subgroup matrices, and Firefox has no subgroups.
  if (told === "nothing") return { shaderF16: caps.shaderF16, limits: caps.limits };
  const { vendor } = gpu.driver;
  return { ...caps, vendor, architecture: "", description: "", subgroupMatrix: false };
}

function faultsOf({ spills, spillsInLoops, waves }: Compiled, { waveSlots }: Gpu): string[] {
  return [
    ...(spillsInLoops > 0 ? ["spills in a loop"] : []),
    ...(spills > MOST_SPILLS ? [`spills more than ${MOST_SPILLS} registers`] : []),
    ...(waves < LEAST_OCCUPANCY * waveSlots ? ["starves the compute unit"] : []),
  ];
}

/** A new Mesa may word its output otherwise, and every kernel would then look clean. */
async function proveFaultsShow(gpu: Gpu, compiler: Compiler, planner: Planner): Promise<void> {
  const expectFault = async (kernel: string, fault: string) => {
    const [{ source }] = await planner.shaders(`matmul 1024 --kernel ${kernel}`);
    const [compiled] = await compiler.compile([source]);
    if (faultsOf(compiled, gpu).includes(fault)) return;
    throw new Error(`on ${gpu.title}, the check misses that ${kernel} ${fault}: ${compiled.path}`);
  };
  await expectFault("tiled:tile=256x256x8,block=16x16,unroll=1,split=0", "spills in a loop");
  if (gpu.driver.vendor !== "amd") return;
  await expectFault("tiled:tile=128x128x32,block=8x8,pad=1,split=0", "starves the compute unit");
}

async function choices(told: Naming, planner: Planner, scope: Scope): Promise<Choice[]> {
  const all: Choice[] = [];
  for (const given of scope.problems) {
    const spread = told === "name" && !given.includes("--kernel") ? scope.spread : 0;
    const others = await planner.runnersUp(given, spread, new Random(scope.seed + given));
    for (const problem of [given, ...others.map((kernel) => `${given} --kernel ${kernel}`)]) {
      all.push(...(await planner.shaders(problem)).map((shader) => ({ told, problem, shader })));
    }
  }
  return all;
}

export async function survey(gpu: Gpu, scope: Scope): Promise<Kernel[]> {
  const kernels: Kernel[] = [];
  for (const features of featureSets) {
    const compiler = new Compiler(gpu, features);
    const caps = await compiler.caps();
    const chosen: Choice[] = [];
    for (const told of namings) {
      if (told === "nothing" && !scope.unnamed) continue;
      const planner = new Planner(capsFor(told, caps, gpu), compiler.folder, told);
      if (features === "all" && told === "name") await proveFaultsShow(gpu, compiler, planner);
      chosen.push(...(await choices(told, planner, scope)));
    }
    const compiled = await compiler.compile(chosen.map(({ shader }) => shader.source));
    for (const [index, choice] of chosen.entries()) {
      const faults = faultsOf(compiled[index], gpu);
      kernels.push({ ...compiled[index], ...choice, features, faults });
    }
  }
  return kernels;
}
