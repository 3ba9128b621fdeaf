// Compiles WGSL through Dawn on a GPU's driver, with no GPU behind it. Results are kept on disk by
// the hash of the source, as there are hundreds and Mali's take seconds each.
import { execFile } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { DeviceCaps } from "../../js/src/plan.ts";
import type { Gpu } from "./gpus.ts";
import { scratchAccessesInLoops } from "./machine_code.ts";
import { cachePath, dawnPackagePath, workerPath } from "./paths.ts";

/** All that the adapter has, or WebGPU's default limits and no optional feature. */
export const featureSets = ["all", "default"] as const;
export type Features = (typeof featureSets)[number];

export interface Compiled {
  /** Of the WGSL. The statistics and the machine code lie beside it. */
  path: string;
  subgroupSize: number;
  spills: number;
  /** Reads and writes of scratch memory. Without machine code, every spill counts as one. */
  spillsInLoops: number;
  waves: number;
}

const dawnVersion: string = JSON.parse(readFileSync(dawnPackagePath, "utf8")).version;
const mesaVersion = readFileSync(join(cachePath, "mesa-version"), "utf8").trim();
export const versions = `Mesa ${mesaVersion}, through webgpu ${dawnVersion}`;

/** Debian unstable's libraries need their own C library, and so its loader. */
function nodeCommand({ driver }: Gpu): string[] {
  const root = join(cachePath, driver.architecture);
  const isArm = driver.architecture === "arm64";
  const libraries = join(root, "usr/lib", isArm ? "aarch64-linux-gnu" : "x86_64-linux-gnu");
  const shim = join(libraries, `lib${driver.shim}_noop_drm_shim.so`);
  if (!isArm) {
    const loader = join(libraries, "ld-linux-x86-64.so.2");
    return [loader, "--library-path", libraries, "--preload", shim, process.execPath];
  }
  return [
    ...[join(cachePath, "amd64/usr/bin/qemu-aarch64"), "-cpu", "cortex-a76", "-L", root],
    ...["-E", `LD_LIBRARY_PATH=${libraries}`, "-E", `LD_PRELOAD=${shim}`],
    join(root, "usr/bin/node"),
  ];
}

/** Nothing is inherited, so that no setting of the caller's changes what Mesa compiles. */
function environment({ driver, id }: Gpu): NodeJS.ProcessEnv {
  const root = join(cachePath, driver.architecture);
  return {
    ...(driver.variable && { [driver.variable]: id }),
    VK_DRIVER_FILES: join(root, `usr/share/vulkan/icd.d/${driver.name}_icd.json`),
    VK_LOADER_LAYERS_DISABLE: "~implicit~",
    VK_LAYER_PATH: join(root, "layer"),
    VK_INSTANCE_LAYERS: "VK_LAYER_WGEMM_statistics",
    MESA_SHADER_CACHE_DISABLE: "true",
  };
}

export class Compiler {
  readonly folder: string;
  readonly #gpu: Gpu;
  readonly #features: Features;

  constructor(gpu: Gpu, features: Features) {
    this.#gpu = gpu;
    this.#features = features;
    this.folder = join(cachePath, "compiled", dawnVersion, gpu.name);
    mkdirSync(this.folder, { recursive: true });
  }

  /** As the JavaScript package reads them. */
  async caps(): Promise<DeviceCaps> {
    await this.#runWorker([]);
    return JSON.parse(readFileSync(join(this.folder, `${this.#features}.caps.json`), "utf8"));
  }

  async compile(sources: readonly string[]): Promise<Compiled[]> {
    const missing = [...new Set(sources)].filter(
      (source) => !existsSync(this.#path(source, "json")),
    );
    for (const source of missing) writeFileSync(this.#path(source, "wgsl"), source);
    if (missing.length > 0) await this.#runWorker(missing.map((source) => this.#name(source)));
    return sources.map((source) => this.#read(source));
  }

  #name(source: string): string {
    return `${this.#features}-${hash("sha256", source).slice(0, 16)}`;
  }

  #path(source: string, extension: string): string {
    return join(this.folder, `${this.#name(source)}.${extension}`);
  }

  async #runWorker(names: string[]): Promise<void> {
    const [program, ...words] = nodeCommand(this.#gpu);
    await promisify(execFile)(program, [...words, workerPath, this.#features, ...names], {
      cwd: this.folder,
      env: environment(this.#gpu),
      maxBuffer: Number.POSITIVE_INFINITY,
    });
  }

  #read(source: string): Compiled {
    const { driver, waves, title } = this.#gpu;
    const statistics = JSON.parse(readFileSync(this.#path(source, "json"), "utf8"));
    const statistic = (name: string): number => {
      if (!(name in statistics)) throw new Error(`the driver for ${title} reports no "${name}"`);
      return statistics[name];
    };
    const spills = statistic(driver.spills);
    const code = readFileSync(this.#path(source, "txt"), "utf8");
    return {
      path: this.#path(source, "wgsl"),
      subgroupSize: statistic("Subgroup size"),
      spills,
      spillsInLoops: driver.code ? scratchAccessesInLoops(code, driver.code) : spills,
      waves: waves(statistic),
    };
  }
}
