// The options and results of the one-call helpers.
import { checkFields, checkObject, fieldsOf, refuse } from "./error.js";
import type { Options } from "./plan.js";
import type {
  Conv2dAttributes,
  Epilogue,
  FloatType,
  Matmul,
  Precision,
  Problem,
  Quantization,
} from "./problem.js";
import type { FloatArray, HostTensor, TensorData } from "./tensor.js";

/** The result is activation(alpha * product + bias + beta * addend). */
export interface CallOptions<Out>
  extends Epilogue<HostTensor<FloatArray>>,
    Omit<Options, "typicalSizes" | "maxShaders"> {
  /** Defaults to a's. */
  outDType?: Out;
  precision?: Precision;
}

export interface MatmulOptions<Out = FloatType>
  extends CallOptions<Out>,
    Pick<Matmul, "transA" | "transB"> {
  /** With it, b holds the codes. */
  quantization?: Quantization<HostTensor>;
}

export interface Conv2dOptions<Out = FloatType> extends CallOptions<Out>, Conv2dAttributes {}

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

const shared = {
  alpha: 0,
  beta: 0,
  bias: 0,
  addend: 0,
  activation: 0,
  slope: 0,
  clipMin: 0,
  clipMax: 0,
  outDType: 0,
  precision: 0,
  kernel: 0,
  maxDispatchFlops: 0,
  shippedTuning: 0,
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
};

/** Sorts a call's flat options into the problem's settings, its operands and the planner's options. */
export function splitOptions(op: Problem["op"], all: MatmulOptions<unknown>) {
  checkFields("options", all, optionNames[op]);
  const { alpha, beta, activation, slope, clipMin, clipMax, bias, addend, ...notEpilogue } = all;
  const { kernel, maxDispatchFlops, shippedTuning, outDType, quantization, ...attributes } =
    notEpilogue;
  const { scales, zeroPoints, ...format } = quantization ?? {};
  if (outDType !== undefined && outDType !== "f32" && outDType !== "f16") {
    refuse("outDType", outDType, "f32 or f16");
  }
  if (quantization) checkObject("quantization.scales", scales);
  const settings = {
    op,
    epilogue: { alpha, beta, activation, slope, clipMin, clipMax },
    out: { dtype: outDType },
    quantization: quantization && format,
    ...attributes,
  };
  const options = { kernel, maxDispatchFlops, shippedTuning } as Options;
  return { settings, operands: { scales, zeroPoints, bias, addend }, options };
}
