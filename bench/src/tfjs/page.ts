// One model in a page, on TensorFlow.js with its default settings.
import "@tensorflow/tfjs-backend-webgpu";
import type { WebGPUBackend } from "@tensorflow/tfjs-backend-webgpu";
import { type GraphModel, loadGraphModel } from "@tensorflow/tfjs-converter";
import * as tf from "@tensorflow/tfjs-core";
import { createContext } from "wgemm";
import { type Plugin, type PluginStats, useWgemm } from "wgemm/tfjs";
import { now } from "../decoder/measure/timing.ts";
import { messageOf, type Reply } from "../engine.ts";
import type { About } from "../results.ts";
import { Graph, randomValues } from "./graph.ts";
import { models } from "./models.ts";
import type { KernelTime, ModelRequest, Sample, Steps } from "./protocol.ts";

let model: GraphModel;
let images: tf.Tensor;
let plugin: Plugin | undefined;
let first: PluginStats | undefined;
const gpuErrors: string[] = [];

const device = () => (tf.backend() as WebGPUBackend).device;

async function infer() {
  const began = now();
  const result = model.predict(images) as tf.Tensor;
  const hostSeconds = now() - began;
  const output = await result.data();
  const seconds = now() - began;
  result.dispose();
  return { output, seconds, hostSeconds };
}

async function calibration() {
  const context = await createContext(device());
  await context.calibrate();
  return context.tuning;
}

function since(before: PluginStats, { wgemm, stock, reasons }: PluginStats): PluginStats {
  const counts = Object.entries(reasons).map(
    ([reason, count]) => [reason, count - (before.reasons[reason] ?? 0)] as const,
  );
  return {
    wgemm: wgemm - before.wgemm,
    stock: stock - before.stock,
    reasons: Object.fromEntries(counts.filter(([, count]) => count > 0)),
  };
}

const steps: Steps = {
  async load({ model: name, batch, size }) {
    const graph = new Graph();
    models[name].build(graph);
    model = await loadGraphModel(tf.io.fromMemory(graph.artifacts));
    images = tf.tensor(randomValues(batch * size * size * 3, 0), [batch, size, size, 3]);
  },

  async start(how) {
    const options = how.plugin && how.calibrate ? { tuning: await calibration() } : {};
    const began = now();
    if (how.plugin) plugin = await useWgemm(tf, options);
    await infer();
    const firstSeconds = now() - began;
    if (!plugin) return { firstSeconds };
    first = plugin.stats;
    await plugin.ready();
    return { firstSeconds, readySeconds: now() - began };
  },

  async round(duration) {
    const samples: Sample[] = [];
    for (const end = now() + duration; samples.length === 0 || now() < end; ) {
      const { seconds, hostSeconds } = await infer();
      samples.push({ seconds, hostSeconds });
    }
    return samples;
  },

  async finish() {
    const before = plugin?.stats;
    const output = [...(await infer()).output];
    if (!plugin || !first || !before) return { output };
    return { output, stats: { first, last: since(before, plugin.stats) } };
  },

  async profile(runs) {
    // Otherwise it reads every tensor back.
    tf.env().set("CHECK_COMPUTATION_FOR_ERRORS", false);
    const times = new Map<string, KernelTime>();
    for (let run = 0; run < runs; run++) {
      const { kernels, result } = await tf.profile(() => model.predict(images));
      tf.dispose(result);
      for (const { name, inputShapes, extraInfo, kernelTimeMs } of kernels) {
        // What ran no program has nothing here. The rest has "program: milliseconds" for each.
        const program = String(extraInfo).replaceAll(/: [\d.e-]+(?=,|$)/g, "");
        if (!program) continue;
        const shapes = inputShapes.flatMap((shape) => shape?.join("×") ?? []).join(", ");
        const key = `${name} ${shapes} ${program}`;
        const time = times.get(key) ?? { name, shapes, program, calls: 0, seconds: 0 };
        if (run === 0) time.calls++;
        time.seconds += Number(kernelTimeMs) / 1000 / runs;
        times.set(key, time);
      }
    }
    return [...times.values()].sort((a, b) => b.seconds - a.seconds);
  },
};

async function open(describe: (device: GPUDevice) => About): Promise<About> {
  if (!(await tf.setBackend("webgpu"))) throw new Error("TensorFlow.js found no adapter");
  device().addEventListener("uncapturederror", (event) => {
    gpuErrors.push((event as GPUUncapturedErrorEvent).error.message);
  });
  return describe(device());
}

export async function answerForModel(
  request: ModelRequest | { verb: "open" },
  describe: (device: GPUDevice) => About,
): Promise<Reply> {
  try {
    if (request.verb === "open") return { value: await open(describe) };
    const value = await Reflect.apply(steps[request.step], steps, request.values);
    return gpuErrors[0] ? { error: messageOf(gpuErrors[0]) } : { value };
  } catch (error) {
    return { error: messageOf(error) };
  }
}
