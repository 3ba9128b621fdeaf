// One engine in a browser's page. run/chromium.ts serves it, as index.html?engine=NAME.
import { requestDevice } from "wgemm";
import { answer, type Engine, type Reply } from "./engine.ts";
import { describeDevice, isSoftware } from "./engines/device.ts";
import { PeerEngine } from "./engines/peer.ts";
import { UnfusedEngine } from "./engines/unfused.ts";
import { WgemmEngine } from "./engines/wgemm.ts";
import type { About } from "./results.ts";
import { versionOf } from "./versions.ts";

/** A wait crosses to the GPU's process and back, and varies by more than one in Node does. */
const SAMPLE_SECONDS = 0.04;

const query = new URLSearchParams(location.search);

function describe(library: string, device: GPUDevice): About {
  const about = describeDevice(versionOf(library), device);
  if (isSoftware(device.adapterInfo) && query.get("adapter") !== "software") {
    throw new Error(`the browser gave no GPU, but a software adapter: ${about.adapter}`);
  }
  return about;
}

async function openWgemm() {
  const opened = await requestDevice();
  return { ...opened, about: describe("wgemm", opened.device) };
}

async function openOnnxRuntime() {
  const ort = await import("onnxruntime-web/webgpu");
  ort.env.wasm.numThreads = 1;
  ort.env.webgpu.powerPreference = "high-performance";
  const { open } = await import("./engines/onnxruntime.ts");
  return open(ort, async () => describe("onnxruntime-web", await ort.env.webgpu.device));
}

const describeTfjs = (device: GPUDevice) => describe("@tensorflow/tfjs-backend-webgpu", device);

async function openTfjs() {
  const { open } = await import("./engines/tfjs.ts");
  return open(describeTfjs);
}

const engines: Record<string, Engine> = {
  wgemm: new WgemmEngine("wgemm", openWgemm),
  calibrated: new WgemmEngine("calibrated", openWgemm),
  unfused: new UnfusedEngine(openWgemm),
  onnxruntime: new PeerEngine(openOnnxRuntime, SAMPLE_SECONDS),
  tfjs: new PeerEngine(openTfjs, SAMPLE_SECONDS),
};

/** While its GPU process starts, Chromium may say that there is none. A run starts many at once. */
async function waitForAdapter(): Promise<void> {
  for (let tries = 0; tries < 40 && !(await navigator.gpu?.requestAdapter()); ++tries) {
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
}

// Never answered: when its connection closes, the run knows that the page has crashed.
fetch("alive");
await waitForAdapter();
const name = query.get("engine") ?? "";
for (let reply: Reply = {}; ; ) {
  const next: Response = await fetch("next", { method: "POST", body: JSON.stringify(reply) });
  const request = await next.json();
  reply = await (name === "tfjs-model"
    ? (await import("./tfjs/page.ts")).answerForModel(request, describeTfjs)
    : answer(engines[name] as Engine, request));
}
