// Writes a graph as tfjs-converter does: batch norms are folded, and biases and activations fused.
import type { io } from "@tensorflow/tfjs-core";

/** A node's output. */
export interface Value {
  name: string;
  channels: number;
}

export interface Layer {
  size?: number;
  stride?: number;
  padding?: "SAME" | "VALID";
  activation?: "Relu" | "Relu6";
  /** Scales the weights, so that a sum of branches does not grow from block to block. */
  gain?: number;
}

const text = (value: string) => ({ s: btoa(value) });
const integers = (...values: number[]) => ({ list: { i: values } });
const FLOAT = { type: "DT_FLOAT" };

/** Gives the same values from -1 to 1 in every page, by Marsaglia's xorshift. */
export function randomValues(
  count: number,
  seed: number,
  magnitude = 1,
): Float32Array<ArrayBuffer> {
  const values = new Float32Array(count);
  let state = Math.imul(seed + 1, 0x9e3779b1);
  for (let i = 0; i < count; i++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    values[i] = (state / 2 ** 31) * magnitude;
  }
  return values;
}

export class Graph {
  readonly #nodes: object[] = [];
  readonly #weightSpecs: io.WeightsManifestEntry[] = [];
  readonly #weightData: ArrayBuffer[] = [];

  get artifacts(): io.ModelArtifacts {
    return {
      modelTopology: { node: this.#nodes, versions: { producer: 1, minConsumer: 0 } },
      weightSpecs: this.#weightSpecs,
      weightData: this.#weightData,
    };
  }

  images(): Value {
    const shape = { dim: [-1, -1, -1, 3].map((size) => ({ size })) };
    return { name: this.#node("Placeholder", [], { dtype: FLOAT, shape: { shape } }), channels: 3 };
  }

  conv(x: Value, channels: number, layer: Layer = {}): Value {
    const { size = 1 } = layer;
    const shape = [size, size, x.channels, channels];
    return this.#fused("_FusedConv2D", x, shape, size * size * x.channels, channels, layer);
  }

  depthwise(x: Value, layer: Layer): Value {
    const shape = [3, 3, x.channels, 1];
    return this.#fused("FusedDepthwiseConv2dNative", x, shape, 9, x.channels, layer);
  }

  /** The mean over the image, a dense layer, and the softmax. */
  classify(x: Value, classes: number): void {
    const name = this.#node("Mean", [x.name, this.#constant([2], Int32Array.of(1, 2))]);
    const shape = [x.channels, classes];
    const logits = this.#fused("_FusedMatMul", { ...x, name }, shape, x.channels, classes, {});
    this.#node("Softmax", [logits.name]);
  }

  pad(x: Value, before: number, after: number): Value {
    const pads = Int32Array.of(0, 0, before, after, before, after, 0, 0);
    return { ...x, name: this.#node("Pad", [x.name, this.#constant([4, 2], pads)]) };
  }

  maxPool(x: Value): Value {
    const window = { ksize: integers(1, 3, 3, 1), strides: integers(1, 2, 2, 1) };
    return { ...x, name: this.#node("MaxPool", [x.name], { ...window, padding: text("VALID") }) };
  }

  add(x: Value, y: Value): Value {
    return { ...x, name: this.#node("AddV2", [x.name, y.name]) };
  }

  relu(x: Value): Value {
    return { ...x, name: this.#node("Relu", [x.name]) };
  }

  #fused(op: string, x: Value, shape: number[], terms: number, channels: number, layer: Layer) {
    const { stride = 1, padding = "SAME", activation, gain = 1 } = layer;
    // He's initialisation, which keeps the activations' size from layer to layer.
    const weights = this.#random(shape, gain * Math.sqrt((activation ? 6 : 3) / terms));
    const fusedOps = ["BiasAdd", ...(activation ? [activation] : [])];
    const window = {
      strides: integers(1, stride, stride, 1),
      dilations: integers(1, 1, 1, 1),
      padding: text(padding),
      data_format: text("NHWC"),
    };
    const name = this.#node(op, [x.name, weights, this.#random([channels], 0.1)], {
      ...(shape.length === 4 ? window : {}),
      num_args: { i: 1 },
      fused_ops: { list: { s: fusedOps.map(btoa) } },
    });
    return { name, channels };
  }

  #random(shape: number[], magnitude: number): string {
    const count = shape.reduce((a, b) => a * b);
    return this.#constant(shape, randomValues(count, this.#nodes.length, magnitude));
  }

  #constant(shape: number[], values: Float32Array<ArrayBuffer> | Int32Array<ArrayBuffer>): string {
    const name = this.#node("Const", []);
    const dtype = values instanceof Int32Array ? "int32" : "float32";
    this.#weightSpecs.push({ name, shape, dtype });
    this.#weightData.push(values.buffer);
    return name;
  }

  #node(op: string, input: string[], attr: object = {}): string {
    const name = `${op}_${this.#nodes.length}`;
    this.#nodes.push({ name, op, input, attr: { T: FLOAT, ...attr } });
    return name;
  }
}
