// TensorFlow.js's WebGPU backend.
import { WebGPUBackend } from "@tensorflow/tfjs-backend-webgpu";
import * as tf from "@tensorflow/tfjs-core";
import { type Arrangement, shapesOf } from "../problem.ts";
import type { About } from "../results.ts";
import { type ProductCase, padOf } from "../suite.ts";
import { type Data, type Inputs, inTurn, type Tensor } from "./inputs.ts";
import type { Loaded, Peer } from "./peer.ts";

function operation(
  item: ProductCase,
  arrangement: Arrangement,
): (a: tf.Tensor, b: tf.Tensor) => tf.Tensor {
  if (item.op === "matmul") return (a, b) => tf.matMul(a, b, false, arrangement === "nk");
  const { stride = 1 } = item;
  if (item.transposed) {
    const shape = [...shapesOf(item, arrangement).out] as [number, number, number, number];
    return (a, b) => tf.conv2dTranspose(a as tf.Tensor4D, b as tf.Tensor4D, shape, stride, "same");
  }
  const format = arrangement === "nchw hwio" ? "NCHW" : "NHWC";
  return (a, b) => tf.conv2d(a as tf.Tensor4D, b as tf.Tensor4D, stride, padOf(item), format);
}

function load(item: ProductCase, arrangement: Arrangement, inputs: Inputs): Loaded {
  const backend = tf.backend() as WebGPUBackend;
  const upload = ({ data, shape }: Tensor) => tf.tensor(data as Float32Array, [...shape]);
  const a = upload(inputs.a);
  const weights = inputs.weights.map(({ b }) => upload(b));
  const run = operation(item, arrangement);
  let turn = 0;
  return {
    async start(count) {
      for (let done = 0; done < count; ++done) run(a, inTurn(weights, turn++)).dispose();
      return count;
    },
    async finish() {
      backend.ensureCommandEncoderReady();
      backend.endComputePassEncoder();
      backend.submitQueue();
      await backend.queue.onSubmittedWorkDone();
    },
    async read() {
      const out = run(a, inTurn(weights, 0));
      const data = await out.data();
      out.dispose();
      return data as Data;
    },
    dispose: () => tf.dispose([a, ...weights]),
  };
}

/** Unless it is given a device, it requests its own. */
export async function open(
  describe: (device: GPUDevice) => About,
  given?: { device: GPUDevice; adapter: GPUAdapter },
): Promise<Peer> {
  if (given)
    tf.registerBackend("webgpu", () => new WebGPUBackend(given.device, given.adapter.info));
  if (!(await tf.setBackend("webgpu"))) throw new Error("TensorFlow.js found no adapter");
  tf.enableProdMode();
  tf.env().set("WEBGPU_CPU_FORWARD", false);
  return {
    about: describe((tf.backend() as WebGPUBackend).device),
    arrangements(item) {
      if (item.dtype === "f16") return { unsupported: "no f16" };
      if (item.op === "conv2d" && item.depthwise) return { unsupported: "not compared" };
      if (item.op === "conv2d" && item.transposed) return ["nhwc hwoi"];
      return item.op === "matmul" ? ["kn", "nk"] : ["nhwc hwio", "nchw hwio"];
    },
    load: async (item, arrangement, inputs) => load(item, arrangement, inputs),
  };
}
