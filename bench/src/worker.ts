// The process of one engine in Node. Usage: node worker.js ENGINE
import { writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { recommendedRequest, requestDevice } from "wgemm";
import type { Settings } from "./decoder/measure/settings.ts";
import { answer, type Engine } from "./engine.ts";
import { createGpu, describe, installNavigator } from "./engines/dawn.ts";
import { type Peer, PeerEngine } from "./engines/peer.ts";
import { UnfusedEngine } from "./engines/unfused.ts";
import { type SetUp, WgemmEngine } from "./engines/wgemm.ts";
import { versionOf } from "./versions.ts";

async function openWgemm(plain: boolean) {
  const adapter = await createGpu({ plain }).requestAdapter({
    powerPreference: "high-performance",
  });
  if (!adapter) throw new Error("WebGPU found no adapter");
  const request = recommendedRequest(adapter);
  const clockOnly = request.requiredFeatures.filter((name) => name === "timestamp-query");
  const device = await adapter.requestDevice(plain ? { requiredFeatures: clockOnly } : request);
  return { device, adapter, about: describe("wgemm", device) };
}

/** On the Dawn that is built into it. */
async function importOnnxRuntime() {
  const { default: ort } = await import("onnxruntime-node");
  const adapter = "its own choice, which it does not name";
  return { ort, about: { version: versionOf("onnxruntime-node"), adapter } };
}

async function openOnnxRuntime() {
  const { ort, about } = await importOnnxRuntime();
  return (await import("./engines/onnxruntime.ts")).open(ort, async () => about);
}

async function decodeOnOnnxRuntime(settings: Settings) {
  const { ort, about } = await importOnnxRuntime();
  return (await import("./decoder/measure/onnx.ts")).measureOnnxDecoder(ort, about, settings);
}

async function openTfjs() {
  const { open } = await import("./engines/tfjs.ts");
  const gpu = createGpu();
  installNavigator(gpu);
  // Its own request for a device has a nested list of features, which Dawn for Node refuses.
  const given = await requestDevice({ gpu });
  return open((device) => describe("@tensorflow/tfjs-backend-webgpu", device), given);
}

/** Imported late, so that one that is not installed is only absent. */
const peers: Record<string, () => Promise<Peer>> = {
  tfjs: openTfjs,
  jax: async () => (await import("./engines/jax.ts")).open(),
};

function engineOf(name: string): Engine {
  if (name === "onnxruntime") {
    return Object.assign(new PeerEngine(openOnnxRuntime), { decode: decodeOnOnnxRuntime });
  }
  if (peers[name]) return new PeerEngine(peers[name]);
  const openDevice = () => openWgemm(name === "default-limits");
  return name === "unfused"
    ? new UnfusedEngine(openDevice)
    : new WgemmEngine(name as SetUp, openDevice);
}

const engine = engineOf(process.argv[2] ?? "");

for await (const line of createInterface({ input: process.stdin })) {
  writeSync(3, `${JSON.stringify(await answer(engine, JSON.parse(line)))}\n`);
}
process.exit();
