// jax-js, on Dawn.
import * as jax from "@jax-js/jax";
import type { Arrangement } from "../problem.ts";
import { groupsOf, isQuantized, type ProductCase, padOf } from "../suite.ts";
import { createGpu, describe, installNavigator } from "./dawn.ts";
import { type Inputs, inTurn, type Tensor } from "./inputs.ts";
import type { Loaded, Peer } from "./peer.ts";

const { lax, numpy } = jax;

/** jax-js is lazy, and waiting for a result is what submits it. This many may be under way. */
const IN_FLIGHT = 8;

function operation(item: ProductCase, arrangement: Arrangement) {
  if (item.op === "matmul") {
    return (a: jax.Array, b: jax.Array) =>
      numpy.matmul(a, arrangement === "nk" ? numpy.matrixTranspose(b) : b);
  }
  const { stride = 1 } = item;
  const pads: [number, number] = [padOf(item), padOf(item)];
  const options = { featureGroupCount: groupsOf(item) };
  const convolve = (a: jax.Array, b: jax.Array) =>
    item.transposed
      ? lax.convTranspose(a, numpy.flip(b, [2, 3]), [stride, stride], "SAME")
      : lax.convGeneralDilated(a, b, [stride, stride], [pads, pads], options);
  if (arrangement === "nchw oihw") return convolve;
  // `jit` folds these transposes into the kernel's addresses.
  return (a: jax.Array, b: jax.Array) =>
    convolve(a.transpose([0, 3, 1, 2]), b.transpose([0, 3, 1, 2])).transpose([0, 2, 3, 1]);
}

function load(item: ProductCase, arrangement: Arrangement, inputs: Inputs): Loaded {
  const isHalf = item.dtype === "f16";
  const upload = ({ data: { buffer }, shape }: Tensor) =>
    numpy.array(isHalf ? new Float16Array(buffer) : new Float32Array(buffer), {
      shape: [...shape],
    });
  const a = upload(inputs.a);
  const weights = inputs.weights.map(({ b }) => upload(b));
  const run = jax.jit(operation(item, arrangement));
  const underWay: Promise<void>[] = [];
  let turn = 0;
  return {
    async start(count) {
      for (let done = 0; done < count; ++done) {
        if (underWay.length === IN_FLIGHT) await underWay.shift();
        const out = run(a.ref, inTurn(weights, turn++).ref);
        underWay.push(out.blockUntilReady().then(() => out.dispose()));
      }
      return count;
    },
    async finish() {
      await Promise.all(underWay.splice(0));
      await jax.getWebGPUDevice().queue.onSubmittedWorkDone();
    },
    async read() {
      const { buffer, byteOffset, length } = await run(a.ref, inTurn(weights, 0).ref).data();
      return isHalf
        ? new Uint16Array(buffer, byteOffset, length)
        : new Float32Array(buffer, byteOffset, length);
    },
    dispose() {
      for (const owned of [run, a, ...weights]) owned.dispose();
    },
  };
}

export async function open(): Promise<Peer> {
  installNavigator(createGpu());
  // Node has none before version 24. Here it only carries bits to and from the GPU.
  if (!("Float16Array" in globalThis)) {
    Object.assign(globalThis, { Float16Array: class extends Uint16Array {} });
  }
  if (!(await jax.init("webgpu")).includes("webgpu")) throw new Error("jax-js found no adapter");
  jax.defaultDevice("webgpu");
  const device = jax.getWebGPUDevice();
  return {
    about: describe("@jax-js/jax", device),
    arrangements(item) {
      if (isQuantized(item)) return { unsupported: "no 4-bit" };
      if (item.dtype === "f16" && !device.features.has("shader-f16"))
        return { unsupported: "no f16" };
      return item.op === "matmul" ? ["kn", "nk"] : ["nchw oihw", "nhwc ohwi"];
    },
    load: async (item, arrangement, inputs) => load(item, arrangement, inputs),
  };
}
