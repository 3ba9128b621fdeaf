// An engine in a Chromium of its own. The other end is page.ts.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import { json } from "node:stream/consumers";
import type { Reply } from "../engine.ts";
import type { Browser } from "../roster.ts";
import { type Log, startProcess } from "./process.ts";
import type { Connection } from "./worker.ts";

const GPU_FLAGS = [
  ...["--headless", "--no-sandbox", "--enable-gpu", "--ignore-gpu-blocklist"],
  ...["--use-angle=vulkan", "--disable-vulkan-surface"],
  // The run has a time limit of its own, and on a busy machine a compile outlasts the watchdog's.
  "--disable-gpu-watchdog",
];

const featureFlags: Record<Browser, string[]> = {
  // These only switch WebGPU on, which on Linux it is not for every GPU.
  chromium: ["--enable-features=Vulkan,WebGPUService"],
  "chromium-experimental": [
    "--enable-features=Vulkan",
    "--enable-unsafe-webgpu",
    "--enable-dawn-features=vulkan_enable_f16_on_nvidia",
  ],
};

/** Turns off NVIDIA's and Mesa's caches on disk. A browser's own lies in its profile, which is new. */
export const COLD_CACHES = { __GL_SHADER_DISK_CACHE: "0", MESA_SHADER_CACHE_DISABLE: "true" };

export function flagsOf(browser: Browser, onCpu: boolean): string[] {
  const softwareAdapters = onCpu ? ["--disable-dawn-features=adapter_blocklist"] : [];
  return [...GPU_FLAGS, ...featureFlags[browser], ...softwareAdapters];
}

/** These have no bearing on WebGPU. */
const HOUSEKEEPING = [
  // Chromium ends when this pipe closes, and so cannot outlive the run.
  "--remote-debugging-pipe",
  "--enable-logging=stderr",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

export function versionOfChromium(program: string): string {
  const { stdout } = spawnSync(program, ["--version"], { encoding: "utf8", timeout: 60_000 });
  const version = stdout?.match(/^.*?\d+(\.\d+){3}/m)?.[0];
  if (!version) throw new Error(`--chromium is ${program}, which gives no version for --version`);
  return version;
}

const contentTypes: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};

async function serveFile(path: string, response: ServerResponse): Promise<void> {
  const file = await readFile(new URL(`page/${basename(path)}`, import.meta.url)).catch(() => null);
  response.writeHead(file ? 200 : 404, {
    "Content-Type": contentTypes[extname(path)] ?? "text/plain",
    // An isolated page's `performance.now` steps by 5 µs, and any other's by 100.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
  });
  response.end(file);
}

/** The page posts each reply to /next, and the response to that is its next request. */
export async function startChromium(
  program: string,
  flags: string[],
  query: Record<string, string>,
  log: Log,
): Promise<Connection> {
  const server = createServer((request, response) => {
    const [path = ""] = (request.url ?? "").split("?");
    if (path === "/next") server.emit("next", request, response);
    else if (path === "/alive") response.on("close", () => server.emit("gone"));
    else serveFile(path, response);
  });
  // Chromium would post a reply twice if the connection that it reuses had just timed out.
  server.keepAliveTimeout = 0;
  const nextPost = () => once(server, "next") as Promise<[IncomingMessage, ServerResponse]>;
  let post = nextPost();
  await once(server.listen(0, "127.0.0.1"), "listening");

  const { port } = server.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}/index.html?${new URLSearchParams(query)}`;
  const profile = await mkdtemp(join(tmpdir(), "wgemm-bench-"));
  const browser = startProcess(
    [program, ...flags, ...HOUSEKEEPING, `--user-data-dir=${profile}`, url],
    log,
  );
  return {
    async ask(request) {
      const [, waiting] = await post;
      post = nextPost();
      waiting.end(JSON.stringify(request));
      const [reply] = await post;
      return (await json(reply)) as Reply;
    },
    ended: Promise.race([browser.ended, once(server, "gone").then(() => "its page crashed")]),
    async kill() {
      await browser.kill();
      server.close().closeAllConnections();
      // Its own children take a moment to follow it, and may still be writing there.
      await rm(profile, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
