// `./run bench decoder`: a fresh process or browser for each engine, one after another.
import { appendFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { messageOf } from "../../engine.ts";
import { nameOfGpu } from "../../engines/dawn.ts";
import { save } from "../../results_file.ts";
import { type Browser, isBrowser } from "../../roster.ts";
import { COLD_CACHES, flagsOf, startChromium, versionOfChromium } from "../../run/chromium.ts";
import { startWorker } from "../../run/process.ts";
import { describeInvocation } from "../../run/session.ts";
import { Worker } from "../../run/worker.ts";
import { errorOf, PEER_TOLERANCE } from "./checks.ts";
import { type DecoderResults, describeDecoder } from "./report.ts";
import type { Findings, PeerFindings, Settings } from "./settings.ts";

export interface DecoderOptions extends Partial<Omit<Settings, "format">> {
  engine: ("node" | "onnxruntime" | Browser)[];
  weights: Settings["format"];
  maxShaders: number;
  timeout: number;
  out: string;
  chromium?: string;
}

const defaults = {
  gpu: {
    config: "llama1b",
    prompt: 512,
    longPrompt: 4000,
    tokens: 256,
    context: 4096,
    chunk: 4096,
  },
  cpu: { config: "tiny", prompt: 40, longPrompt: 100, tokens: 16, context: 128, chunk: 32 },
} as const;

function settingsOf(options: DecoderOptions, onCpu: boolean): Settings {
  const all = {
    ...defaults[onCpu ? "cpu" : "gpu"],
    lazy: false,
    plainStart: false,
    profile: false,
    ...options,
  };
  const { config, prompt, tokens, context, chunk, maxShaders, lazy, plainStart, profile } = all;
  if (prompt + tokens > context) {
    throw new Error(`--context is ${context}; expected room for ${prompt} + ${tokens} tokens`);
  }
  // The default gives way to a small cache.
  const longPrompt = options.longPrompt ?? Math.min(all.longPrompt, context);
  if (longPrompt > context) {
    throw new Error(
      `--long-prompt is ${longPrompt}; expected at most the cache's ${context} tokens`,
    );
  }
  const format = options.weights;
  return {
    config,
    format,
    prompt,
    longPrompt,
    tokens,
    context,
    chunk,
    maxShaders,
    lazy,
    plainStart,
    profile,
  };
}

async function connect(engine: string, options: DecoderOptions, onCpu: boolean) {
  const log = (line: string) => appendFileSync(`${options.out}.log`, `${engine}: ${line}\n`);
  if (!isBrowser(engine)) {
    const script = fileURLToPath(new URL("worker.js", import.meta.url));
    return startWorker([process.execPath, script, engine === "node" ? "wgemm" : engine], log);
  }
  const query = { engine: "wgemm", adapter: onCpu ? "software" : "gpu" };
  return startChromium(options.chromium as string, flagsOf(engine, onCpu), query, log);
}

function describeBrowsers({ engine, chromium }: DecoderOptions, onCpu: boolean) {
  const used = engine.filter(isBrowser);
  if (used.length === 0) return undefined;
  if (!chromium) throw new Error(`--chromium names no program; expected one for ${used[0]}`);
  const version = versionOfChromium(chromium);
  return Object.fromEntries(used.map((name) => [name, { version, flags: flagsOf(name, onCpu) }]));
}

/** Holds the peer to its own checks, and to the logits of wgemm in Node if that has run. */
function judgePeer({ engines: { node }, onnxruntime: peer }: DecoderResults): void {
  if (!peer || !("about" in peer)) return;
  if (node && "about" in node) {
    const errors = node.samples.map((ours, i) =>
      errorOf(Float32Array.from(ours), peer.samples[i] ?? []),
    );
    peer.checks.push({
      name: "against wgemm",
      error: Math.max(...errors),
      tolerance: PEER_TOLERANCE,
    });
  }
  for (const { name, error, tolerance } of peer.checks) {
    // JSON turns NaN into null.
    if (!((error ?? NaN) <= tolerance)) peer.failures.push(`${name}: logits differ by ${error}`);
  }
}

export async function runDecoder(options: DecoderOptions): Promise<void> {
  Object.assign(process.env, COLD_CACHES);
  const gpu = await nameOfGpu();
  const onCpu = gpu === undefined;
  const settings = settingsOf(options, onCpu);
  const browsers = describeBrowsers(options, onCpu);
  const results: DecoderResults = { ...describeInvocation(), gpu, browsers, settings, engines: {} };
  save(options.out, results);
  writeFileSync(`${options.out}.log`, "");

  for (const engine of new Set(options.engine)) {
    console.error(`Running the decoder in ${engine}...`);
    const worker = new Worker(
      () => connect(engine, options, onCpu),
      () => options.timeout,
    );
    const decode = <Found>() =>
      worker.decode<Found>(settings).catch((error) => ({ failures: [messageOf(error)] }));
    if (engine === "onnxruntime") results.onnxruntime = await decode<PeerFindings>();
    else results.engines[engine] = await decode<Findings>();
    save(options.out, results);
  }
  judgePeer(results);
  save(options.out, results);
  console.log(describeDecoder(results));
  // What becomes of a peer is a finding, and no failure of this command.
  if (Object.values(results.engines).some(({ failures }) => failures.length > 0)) {
    process.exitCode = 1;
  }
}
