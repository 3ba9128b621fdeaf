// wgemm from C++: a build of the command line, started once for each case.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Measurement } from "wgemm";
import { type About, type Outcome, relativeError, SAMPLES } from "../results.ts";
import { type Case, copiesOf, groupsOf, padOf } from "../suite.ts";
import { versionOf } from "../versions.ts";
import type { Lane } from "./schedule.ts";

function sketchOf(item: Case): string[] {
  if (item.op === "attention") throw new Error("the programs are timed only on products");
  const option = (name: string, value?: number | string) => (value ? [name, String(value)] : []);
  const permissions = [
    ...(item.precision?.splitF32 ? ["--split-f32"] : []),
    ...(item.precision?.winograd ? ["--winograd"] : []),
  ];
  if (item.op === "conv2d") {
    const { batch, inputs, size, outputs, filter } = item;
    return [
      item.transposed ? "conv-transpose" : "conv2d",
      ...[`${batch}x${inputs}x${size}x${size}`, `${outputs}x${filter}x${filter}`],
      ...["--dtype", item.dtype, "--layout", item.layout ?? "nhwc", "--constant", ...permissions],
      ...option("--stride", item.stride),
      ...option("--pad", padOf(item)),
      ...option("--groups", groupsOf(item)),
    ];
  }
  return [
    ...["matmul", `${item.m}x${item.n}x${item.k}`, "--dtype", item.dtype, ...permissions],
    ...option("--batch", item.batch),
    ...option("--bits", item.bits),
    ...(item.transB ? ["--trans-b"] : []),
    ...(item.constant && !item.bits ? ["--constant"] : []),
  ];
}

export class Program implements Lane {
  readonly isOpen = true;
  readonly #caches = mkdtempSync(join(tmpdir(), "wgemm-bench-"));

  constructor(
    readonly path: string,
    readonly timeout: () => number,
  ) {}

  async open(): Promise<About> {
    const [device] = await this.#run(["devices"], "devices");
    if (!device) throw new Error("it found no adapter");
    const version = `${versionOf("wgemm")}, ${device.caps.implementation}`;
    return { version, adapter: device.caps.description };
  }

  /** Compiles the shaders, which leaves them in the driver's cache on disk. */
  async prepare(item: Case): Promise<void> {
    await this.#run(["explain", ...sketchOf(item)], item.id);
  }

  async time(item: Case, seconds: number): Promise<Outcome> {
    const options = ["--seconds", seconds, "--samples", SAMPLES, "--copies", copiesOf(item)];
    const { results } = await this.#run(
      ["bench", ...sketchOf(item), ...options.map(String)],
      item.id,
    );
    const measured: Measurement = results[0];
    return {
      seconds: measured.seconds,
      error: relativeError(item, measured.verification.maxError),
      variant: measured.kernel,
      clock: measured.timestamps ? "timestamps" : "wall",
    };
  }

  async close(): Promise<void> {
    rmSync(this.#caches, { recursive: true, force: true });
  }

  async #run(args: string[], cacheName: string) {
    // A cache for each case, so that processes that run at once do not compete for NVIDIA's.
    const cache = join(this.#caches, cacheName);
    mkdirSync(cache, { recursive: true });
    const env = { ...process.env, __GL_SHADER_DISK_CACHE_PATH: cache };
    const timeout = Math.ceil(1000 * this.timeout());
    const options = { env, timeout, killSignal: "SIGKILL", maxBuffer: 1 << 26 } as const;
    const output = await new Promise<string>((resolve, reject) =>
      execFile(this.path, [...args, "--json"], options, (error, stdout, stderr) => {
        if (!error) return resolve(stdout);
        const said = stderr.trim().split("\n").at(-1) || error.message;
        reject(new Error(error.killed ? `no answer in ${timeout / 1000} s` : said));
      }),
    );
    return JSON.parse(output);
  }
}
