// Sessions on ONNX Runtime's WebGPU provider, and the way to and from its GPU.
import type * as OnnxRuntime from "onnxruntime-node";
import type { InferenceSession, Tensor as OrtTensor } from "onnxruntime-node";
import type { FloatType, Shape } from "wgemm";
import type { Data } from "./inputs.ts";
import { encode, node, value } from "./onnx_graph.ts";

/** What onnxruntime-node and onnxruntime-web have in common. */
export type Package = Pick<typeof OnnxRuntime, "InferenceSession" | "Tensor">;

type Location = "cpu" | "gpu-buffer";

const typeNames = { f32: "float32", f16: "float16", i32: "int32" } as const;
type ElementType = keyof typeof typeNames;

interface SessionOptions {
  /** Without it, each run is given the tensors to write to. In Node, those are ignored with it. */
  outputs?: Location;
  channelsFirst?: boolean;
}

export function free(tensors: OrtTensor[]): void {
  for (const tensor of new Set(tensors)) tensor.dispose();
}

export class Sessions {
  readonly #copiers = new Map<string, InferenceSession>();
  #marker?: OrtTensor;

  constructor(
    readonly ort: Package,
    readonly validation: "wgpuOnly" | "disabled" = "wgpuOnly",
  ) {}

  /** It fails if a node would fall to the CPU. */
  create(model: Uint8Array, { outputs, channelsFirst }: SessionOptions = {}) {
    const preferredLayout = channelsFirst ? "NCHW" : "NHWC";
    return this.ort.InferenceSession.create(model, {
      executionProviders: [{ name: "webgpu", preferredLayout, validationMode: this.validation }],
      ...(outputs && { preferredOutputLocation: outputs }),
      extra: { session: { disable_cpu_ep_fallback: "1" } },
      intraOpNumThreads: 1,
    });
  }

  upload({ data, shape }: { data: Data | Int32Array; shape: Shape }, dtype: ElementType) {
    const tensor = new this.ort.Tensor(typeNames[dtype], data as Float32Array, shape);
    return this.#copy(tensor, dtype, "gpu-buffer");
  }

  async download(tensor: OrtTensor, dtype: "i32"): Promise<Int32Array>;
  async download(tensor: OrtTensor, dtype: FloatType): Promise<Data>;
  async download(tensor: OrtTensor, dtype: ElementType): Promise<Data | Int32Array> {
    const data = (await this.#copy(tensor, dtype, "cpu")).data as Data;
    // Where there is a Float16Array, it gives one.
    return dtype === "f16" ? new Uint16Array(data.buffer, data.byteOffset, data.length) : data;
  }

  /** Reading a tensor back waits for all that was submitted before it. */
  async finish(): Promise<void> {
    this.#marker ??= await this.upload({ data: new Float32Array(4), shape: [4] }, "f32");
    await this.download(this.#marker, "f32");
  }

  /** Under Node, running a model is the only way onto the GPU. */
  async #copy(x: OrtTensor, dtype: ElementType, to: Location): Promise<OrtTensor> {
    let session = this.#copiers.get(dtype + to);
    if (!session) {
      const ends = { input: [value("x", dtype)], output: [value("y", dtype)] };
      session = await this.create(encode({ node: [node("Identity", ["x"], "y")], ...ends }), {
        outputs: to,
      });
      this.#copiers.set(dtype + to, session);
    }
    return (await session.run({ x })).y as OrtTensor;
  }
}
