// The model on ONNX Runtime's WebGPU provider, one token at a time.
//
// Weights, caches, activations and logits stay on the GPU, and so does the token that it picks
// there. For each step the host gives the position and the length, and reads that token.
import type { InferenceSession, Tensor } from "onnxruntime-node";
import { fromF16 } from "wgemm";
import type { Sessions } from "../../engines/onnx_session.ts";
import type { Model } from "../model.ts";
import { cacheNames, cacheShape, logitsShape, stepModel } from "./graph.ts";

type Tensors = Record<string, Tensor>;

export class OnnxDecoder {
  /** How many tokens of the cache count. Lower it to go back. */
  cached = 0;

  private constructor(
    readonly sessions: Sessions,
    readonly session: InferenceSession,
    readonly caches: Tensors,
    readonly outputs: Record<"next" | "logits", Tensor> & Tensors,
  ) {}

  static async create(sessions: Sessions, model: Model) {
    const halves = (shape: number[]) => {
      const data = new Uint16Array(shape.reduce((product, size) => product * size));
      return sessions.upload({ data, shape }, "f16");
    };
    const caches: Tensors = {};
    const outputs: OnnxDecoder["outputs"] = {
      next: await sessions.upload({ data: new Int32Array(1), shape: [1, 1] }, "i32"),
      logits: await halves(logitsShape(model)),
    };
    for (const name of cacheNames(model)) {
      // With the past as its present, attention appends in place.
      caches[name] = outputs[`new.${name}`] = await halves(cacheShape(model));
    }
    return new OnnxDecoder(sessions, await sessions.create(stepModel(model)), caches, outputs);
  }

  /** Takes this token, or else the one that the last step picked. It does not wait for the GPU. */
  async step(token?: number): Promise<void> {
    const integer = (given: number, shape: number[]) =>
      new this.sessions.ort.Tensor("int32", [given], shape);
    const progress = {
      token: token === undefined ? this.outputs.next : integer(token, [1, 1]),
      lastKey: integer(this.cached, [1]),
      length: integer(this.cached + 1, [1]),
    };
    await this.session.run({ ...progress, ...this.caches }, this.outputs);
    ++this.cached;
  }

  async readToken(): Promise<number> {
    return (await this.sessions.download(this.outputs.next, "i32"))[0] as number;
  }

  async readLogits(): Promise<Float32Array> {
    return fromF16((await this.sessions.download(this.outputs.logits, "f16")) as Uint16Array);
  }
}
