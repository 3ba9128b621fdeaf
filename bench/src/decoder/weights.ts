// The weights on the GPU.
import type { Op, PackedWeights } from "wgemm";
import { upload } from "./gpu.ts";
import {
  type MatrixShape,
  type Model,
  matrixShapes,
  type Projection,
  projections,
} from "./model.ts";
import { randomGain, randomMatrix } from "./random_weights.ts";

/** With the names that `bind` has for them. */
export interface Matrix<B = GPUBuffer> {
  b: B;
  scales?: GPUBuffer;
}

export interface Layer<B = GPUBuffer> extends Record<Projection, Matrix<B>> {
  attentionGain: GPUBuffer;
  feedForwardGain: GPUBuffer;
}

export interface Weights<B = GPUBuffer> {
  embedding: (Matrix & { firstToken: GPUBuffer })[];
  layers: Layer<B>[];
  lastGain: GPUBuffer;
}

export type ReadyWeights = Weights<GPUBuffer | PackedWeights>;

export async function loadWeights(device: GPUDevice, model: Model): Promise<Weights> {
  const shapes = matrixShapes(model);
  const gain = (name: string) => upload(device, name, randomGain(model, name));
  async function matrix(name: string, shape: MatrixShape): Promise<Matrix> {
    const { b, scales } = randomMatrix(model, name, shape);
    const result = { b: upload(device, name, b), scales: scales && upload(device, name, scales) };
    // Or else the copies that wait to be uploaded would grow as large as the model.
    device.queue.submit([]);
    await device.queue.onSubmittedWorkDone();
    return result;
  }

  const weights: Weights = { embedding: [], layers: [], lastGain: gain("lastGain") };
  for (let i = 0; i < model.shards; ++i) {
    const firstToken = upload(device, "firstToken", Uint32Array.of(i * shapes.head[0]));
    weights.embedding.push({ firstToken, ...(await matrix(`embedding.${i}`, shapes.head)) });
  }
  for (let i = 0; i < model.layers; ++i) {
    weights.layers.push({
      attentionGain: gain(`attentionGain.${i}`),
      feedForwardGain: gain(`feedForwardGain.${i}`),
      qkv: await matrix(`qkv.${i}`, shapes.qkv),
      mix: await matrix(`mix.${i}`, shapes.mix),
      gateUp: await matrix(`gateUp.${i}`, shapes.gateUp),
      down: await matrix(`down.${i}`, shapes.down),
    });
  }
  return weights;
}

/** For `constantB`. It destroys the buffers that it replaces. */
export function packWeights(
  device: GPUDevice,
  ops: Record<Projection, Op>,
  weights: Weights,
): ReadyWeights {
  const layers = weights.layers.map((layer) => {
    const packed: ReadyWeights["layers"][number] = { ...layer };
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    for (const name of projections) packed[name] = { b: ops[name].pack(pass, layer[name].b) };
    pass.end();
    device.queue.submit([encoder.finish()]);
    for (const name of projections) layer[name].b.destroy();
    return packed;
  });
  return { ...weights, layers };
}
