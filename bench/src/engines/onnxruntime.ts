// ONNX Runtime's WebGPU provider.
import type * as OnnxRuntime from "onnxruntime-node";
import type { InferenceSession, Tensor as OrtTensor } from "onnxruntime-node";
import type { FloatType } from "wgemm";
import { type Arrangement, shapesOf } from "../problem.ts";
import type { About } from "../results.ts";
import { type Case, flopsOf, isConstant, isQuantized } from "../suite.ts";
import { type Data, type Inputs, inTurn, type Tensor } from "./inputs.ts";
import { caseModel, copyModel } from "./onnx_model.ts";
import type { Loaded, Peer } from "./peer.ts";

/** What onnxruntime-node and onnxruntime-web have in common. */
type Package = Pick<typeof OnnxRuntime, "InferenceSession" | "Tensor">;

/** A process or a page has one engine. */
let ort: Package;

function createSession(model: Uint8Array, outputs: "cpu" | "gpu-buffer", channelsFirst = false) {
  const preferredLayout = channelsFirst ? "NCHW" : "NHWC";
  return ort.InferenceSession.create(model, {
    executionProviders: [{ name: "webgpu", preferredLayout, validationMode: "wgpuOnly" }],
    preferredOutputLocation: outputs,
    extra: { session: { disable_cpu_ep_fallback: "1" } },
    intraOpNumThreads: 1,
  });
}

const copiers = new Map<string, InferenceSession>();

async function copy(x: OrtTensor, dtype: FloatType, to: "cpu" | "gpu-buffer") {
  const session = copiers.get(dtype + to) ?? (await createSession(copyModel(dtype), to));
  copiers.set(dtype + to, session);
  return (await session.run({ x })).y as OrtTensor;
}

function upload({ data, shape }: Tensor, dtype: FloatType) {
  const type = dtype === "f16" ? "float16" : "float32";
  return copy(new ort.Tensor(type, data as Float32Array, shape), dtype, "gpu-buffer");
}

/** A run has a cost of its own, which a real model spreads over many nodes. So do short cases. */
function nodesPerRun(item: Case, arrangement: Arrangement, inputs: Inputs): number {
  const outputs = shapesOf(item, arrangement).out.reduce((product, size) => product * size);
  const isShort = flopsOf(item) < 1e10 && outputs < 1e7;
  const isLight = inTurn(inputs.weights, 0).b.data.byteLength < 3e7;
  return Math.max(inputs.weights.length, isShort && isLight ? 16 : 1);
}

async function load(item: Case, arrangement: Arrangement, inputs: Inputs, marker: OrtTensor) {
  const nodes = nodesPerRun(item, arrangement, inputs);
  const model = caseModel(item, arrangement, inputs, nodes);
  const session = await createSession(model, "gpu-buffer", arrangement === "nchw oihw");
  const a = await upload(inputs.a, item.dtype);
  const b = isConstant(item) ? a : await upload(inTurn(inputs.weights, 0).b, item.dtype);
  const feeds = Object.fromEntries(
    session.inputNames.map((name) => [name, name[0] === "a" ? a : b]),
  );
  const free = (tensors: OrtTensor[]) => {
    for (const tensor of new Set(tensors)) tensor.dispose();
  };
  return {
    async start(count) {
      const runs = Math.ceil(count / nodes);
      for (let run = 0; run < runs; ++run) free(Object.values(await session.run(feeds)));
      return runs * nodes;
    },
    async finish() {
      await copy(marker, "f32", "cpu");
    },
    async read() {
      const outputs = await session.run(feeds);
      const { data } = await copy(outputs.out0 as OrtTensor, item.dtype, "cpu");
      free(Object.values(outputs));
      return data as Data;
    },
    dispose() {
      free([a, b]);
      return session.release();
    },
  } satisfies Loaded;
}

/** `describe` is called once there is a device. */
export async function open(given: Package, describe: () => Promise<About>): Promise<Peer> {
  ort = given;
  // Reading this back waits for all that was submitted before it.
  const marker = await upload({ data: new Float32Array(4), shape: [4] }, "f32");
  const about = await describe();
  const hasF16 = about.features?.includes("shader-f16") ?? true;
  return {
    about,
    arrangements(item) {
      if (item.dtype === "f16" && !hasF16) return { unsupported: "no f16" };
      if (item.op === "conv2d") return ["nhwc oihw", "nchw oihw"];
      if (isQuantized(item)) return ["nk"];
      return item.batch ? ["kn"] : ["kn", "nk"];
    },
    load: (item, arrangement, inputs) => load(item, arrangement, inputs, marker),
  };
}
