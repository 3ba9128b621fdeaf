// What the plugin uses of TensorFlow.js 4.22. Its own typings call much of this private.
import { WgemmError } from "../error.js";
import type { Shape } from "../problem.js";

export interface TensorInfo {
  dataId: object;
  shape: Shape;
  dtype: string;
}

export type Inputs = Record<string, TensorInfo | null | undefined>;

export interface Attributes {
  transposeA?: boolean;
  transposeB?: boolean;
  strides?: number | Shape;
  dilations?: number | Shape;
  pad?: string | number | readonly Shape[];
  dimRoundingMode?: string;
  dataFormat?: string;
  inputShape?: Shape;
  activation?: string;
  leakyreluAlpha?: number;
}

export interface KernelCall {
  inputs: Inputs;
  attrs: Attributes;
  backend: Backend;
}

export interface KernelConfig {
  kernelFunc(call: KernelCall): TensorInfo;
  /** Is called just before the backend is disposed of. */
  disposeFunc?(backend: Backend): void;
}

type Axis = "Height" | "Width";
export type ConvInfo = Record<
  `${"in" | "out" | "filter" | "effectiveFilter" | "stride" | "dilation"}${Axis}`,
  number
> & {
  inChannels: number;
  outChannels: number;
  outShape: Shape;
  padInfo: { top: number; left: number };
};

export interface Library {
  ready(): Promise<void>;
  getBackend(): string;
  backend(): Backend;
  env(): { get(flag: string): unknown };
  getKernel(name: string, backend: string): KernelConfig | undefined;
  registerKernel(config: KernelConfig): void;
  unregisterKernel(name: string, backend: string): void;
  backend_util: {
    assertAndGetBroadcastShape(a: Shape, b: Shape): Shape;
    convertConv2DDataFormat(dataFormat: string): string;
    eitherStridesOrDilationsAreOne(strides: unknown, dilations: unknown): boolean;
    computeConv2DInfo(images: Shape, filter: Shape, ...attributes: unknown[]): ConvInfo;
  };
}

export interface TensorData {
  /** What is stored. A cast from int32 or bool to float32 only gives the tensor another label. */
  dtype: string;
  /** Once it is uploaded. `bind` refuses the texture that TensorFlow.js may put here. */
  resource: GPUBuffer;
  /** The buffer is the user's. */
  external?: boolean;
}

export interface Backend {
  device: GPUDevice;
  tensorMap: { get(dataId: object): TensorData };
  makeTensorInfo(shape: Shape, dtype: string): TensorInfo;
  uploadToGPU(dataId: object): void;
  disposeData(dataId: object): void;

  /** The buffers of these tensors are not recycled before the next submit. */
  commandQueueOwnedIds: WeakSet<object>;
  commandEncoder: GPUCommandEncoder | null;
  computePassEncoder: GPUComputePassEncoder | null;
  dispatchCountInPass: number;
  ensureCommandEncoderReady(): void;
  endComputePassEncoder(): void;
  submitQueue(): void;

  /** Only within `tf.time` and `tf.profile`. */
  activeTimers?: { name: string; query: Promise<number> }[];
  supportTimestampQuery: boolean;
  querySet: GPUQuerySet | null;
  getQueryTime(): Promise<number>;
}

const backendMembers: readonly (keyof Backend)[] = [
  "device",
  "tensorMap",
  "makeTensorInfo",
  "uploadToGPU",
  "disposeData",
  "commandQueueOwnedIds",
  "commandEncoder",
  "computePassEncoder",
  "dispatchCountInPass",
  "ensureCommandEncoderReady",
  "endComputePassEncoder",
  "submitQueue",
  "supportTimestampQuery",
  "querySet",
  "getQueryTime",
];

export function checkBackend(backend: Backend): void {
  const missing = backendMembers.filter((name) => backend[name] === undefined);
  if (missing.length === 0) return;
  const message = `TensorFlow.js's WebGPU backend lacks ${missing.join(", ")}; expected the members of version 4.22`;
  throw new WgemmError("not-applicable", message);
}
