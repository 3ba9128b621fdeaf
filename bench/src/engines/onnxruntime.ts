// ONNX Runtime's WebGPU provider.
import type { Tensor as OrtTensor } from "onnxruntime-node";
import { loadAttention, operatorsFor } from "../attention/onnx.ts";
import { type Arrangement, shapesOf } from "../problem.ts";
import type { About } from "../results.ts";
import { flopsOf, isConstant, isQuantized, type ProductCase } from "../suite.ts";
import { type Inputs, inTurn } from "./inputs.ts";
import { caseModel } from "./onnx_model.ts";
import { free, type Package, Sessions } from "./onnx_session.ts";
import type { Loaded, Peer } from "./peer.ts";

/** A run has a cost of its own, which a real model spreads over many nodes. So do short cases. */
function nodesPerRun(item: ProductCase, arrangement: Arrangement, inputs: Inputs): number {
  const outputs = shapesOf(item, arrangement).out.reduce((product, size) => product * size);
  const isShort = flopsOf(item) < 1e10 && outputs < 1e7;
  const isLight = inTurn(inputs.weights, 0).b.data.byteLength < 3e7;
  return Math.max(inputs.weights.length, isShort && isLight ? 16 : 1);
}

async function load(
  sessions: Sessions,
  item: ProductCase,
  arrangement: Arrangement,
  inputs: Inputs,
) {
  const nodes = nodesPerRun(item, arrangement, inputs);
  const model = caseModel(item, arrangement, inputs, nodes);
  const session = await sessions.create(model, {
    outputs: "gpu-buffer",
    channelsFirst: arrangement.startsWith("nchw"),
  });
  const a = await sessions.upload(inputs.a, item.dtype);
  const b = isConstant(item) ? a : await sessions.upload(inTurn(inputs.weights, 0).b, item.dtype);
  const feeds = Object.fromEntries(
    session.inputNames.map((name) => [name, name[0] === "a" ? a : b]),
  );
  return {
    async start(count) {
      const runs = Math.ceil(count / nodes);
      for (let run = 0; run < runs; ++run) free(Object.values(await session.run(feeds)));
      return runs * nodes;
    },
    finish: () => sessions.finish(),
    async read() {
      const outputs = await session.run(feeds);
      const data = await sessions.download(outputs.out0 as OrtTensor, item.dtype);
      free(Object.values(outputs));
      return data;
    },
    dispose() {
      free([a, b]);
      return session.release();
    },
  } satisfies Loaded;
}

/** `describe` is called once there is a device. */
export async function open(ort: Package, describe: () => Promise<About>): Promise<Peer> {
  const sessions = new Sessions(ort);
  await sessions.finish();
  const about = await describe();
  const hasF16 = about.features?.includes("shader-f16") ?? true;
  return {
    about,
    arrangements(item) {
      if (item.dtype === "f16" && !hasF16) return { unsupported: "no f16" };
      if (item.op === "conv2d" && item.transposed) return ["nhwc iohw", "nchw iohw"];
      if (item.op === "conv2d") return ["nhwc oihw", "nchw oihw"];
      if (isQuantized(item)) return ["nk"];
      return item.batch ? ["kn"] : ["kn", "nk"];
    },
    load: (item, arrangement, inputs) => load(sessions, item, arrangement, inputs),
    attention: {
      operators: (item) =>
        item.dtype === "f16" && !hasF16 ? { unsupported: "no f16" } : operatorsFor(item),
      load: (item, operator, inputs) => loadAttention(sessions, item, operator, inputs),
    },
  };
}
