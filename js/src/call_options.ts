// The options and results of the one-call helpers.
import { checkFields, checkObject, fieldsOf, refuse } from "./error.js";
import type { Options } from "./plan.js";
import type {
  AttentionSettings,
  Conv2dAttributes,
  Epilogue,
  FloatType,
  Matmul,
  Operands,
  Precision,
  Problem,
  Quantization,
} from "./problem.js";
import type { AnyTensor, FloatArray, HostTensor, TensorData } from "./tensor.js";

interface CommonOptions<Out> extends Omit<Options, "typicalSizes" | "maxShaders"> {
  /** Defaults to a's, or to q's. */
  outDType?: Out;
  precision?: Precision;
}

/** The result is activation(alpha * product + bias + beta * addend). */
export interface CallOptions<Out> extends Epilogue<HostTensor<FloatArray>>, CommonOptions<Out> {}

export interface MatmulOptions<Out = FloatType>
  extends CallOptions<Out>,
    Pick<Matmul, "transA" | "transB"> {
  /** With it, b holds the codes. */
  quantization?: Quantization<HostTensor>;
}

export interface Conv2dOptions<Out = FloatType> extends CallOptions<Out>, Conv2dAttributes {}

export interface AttentionOptions<Out = FloatType>
  extends AttentionSettings<AnyTensor>,
    CommonOptions<Out> {
  /** Broadcasts to [B, Hq, Sq, Skv]. A `Uint8Array` is 0 where a key is hidden; floats are added. */
  mask?: HostTensor;
  sinks?: HostTensor<FloatArray>;
  kvLengths?: HostTensor<Int32Array>;
}

/** The class of a's data, unless `outDType` asks for the other type. f32 then becomes f16 bits. */
export type OutData<A extends FloatArray, Out> = Out extends "f32"
  ? Float32Array<ArrayBuffer>
  : A extends Float32Array
    ? Out extends "f16"
      ? Uint16Array<ArrayBuffer>
      : Float32Array<ArrayBuffer>
    : A extends Uint16Array
      ? Uint16Array<ArrayBuffer>
      : A;

export interface HostResult<Data extends TensorData = FloatArray> extends HostTensor<Data> {
  shape: number[];
  /** Begins with the name of the family that ran. */
  kernel: string;
}

const common = {
  outDType: 0,
  precision: 0,
  kernel: 0,
  maxDispatchFlops: 0,
  shippedTuning: 0,
} as const satisfies Record<keyof CommonOptions<unknown>, 0>;
const shared = {
  alpha: 0,
  beta: 0,
  bias: 0,
  addend: 0,
  activation: 0,
  slope: 0,
  clipMin: 0,
  clipMax: 0,
  ...common,
} as const satisfies Record<keyof CallOptions<unknown>, 0>;
const optionNames = {
  matmul: fieldsOf<MatmulOptions>({ transA: 0, transB: 0, quantization: 0, ...shared }),
  conv2d: fieldsOf<Conv2dOptions>({
    layout: 0,
    filterLayout: 0,
    stride: 0,
    dilation: 0,
    padding: 0,
    pads: 0,
    groups: 0,
    ...shared,
  }),
  attention: fieldsOf<AttentionOptions>({
    scale: 0,
    causal: 0,
    queryOffset: 0,
    window: 0,
    mask: 0,
    softcap: 0,
    sinks: 0,
    kvLengths: 0,
    ...common,
  }),
};

/** A call's flat options, sorted into the problem's settings, its operands and the planner's options. */
export interface Call {
  settings: object;
  operands: Operands<AnyTensor>;
  options: Options;
}

function callOf(rest: CommonOptions<unknown>, settings: object, operands: Call["operands"]): Call {
  const { kernel, maxDispatchFlops, shippedTuning, outDType, ...attributes } = rest;
  if (outDType !== undefined && outDType !== "f32" && outDType !== "f16") {
    refuse("outDType", outDType, "f32 or f16");
  }
  return {
    settings: { ...settings, out: { dtype: outDType }, ...attributes },
    operands,
    options: { kernel, maxDispatchFlops, shippedTuning } as Options,
  };
}

export function productCall(op: Problem["op"], all: MatmulOptions<unknown>): Call {
  checkFields("options", all, optionNames[op]);
  const { alpha, beta, activation, slope, clipMin, clipMax, bias, addend, quantization, ...rest } =
    all;
  const { scales, zeroPoints, ...format } = quantization ?? {};
  if (quantization) checkObject("quantization.scales", scales);
  const epilogue = { alpha, beta, activation, slope, clipMin, clipMax };
  const settings = { op, epilogue, quantization: quantization && format };
  return callOf(rest, settings, { scales, zeroPoints, bias, addend });
}

export function attentionCall(all: AttentionOptions<unknown>): Call {
  checkFields("options", all, optionNames.attention);
  const { mask, sinks, kvLengths, ...rest } = all;
  return callOf(rest, { op: "attention" }, { mask, sinks, kvLengths });
}
