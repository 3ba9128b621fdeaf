// The options and results of the one-call helpers.
import { checkFields, checkObject, fieldsOf, refuse } from "./error.js";
import type { Options } from "./plan.js";
import type {
  AttentionSettings,
  Conv1dAttributes,
  Conv2dAttributes,
  ConvTransposeAttributes,
  Epilogue,
  FloatType,
  Matmul,
  Operands,
  Precision,
  Quantization,
} from "./problem.js";
import type {
  AnyData,
  AnyTensor,
  ByteArray,
  FloatArray,
  HostInput,
  HostTensor,
  MaybeBf16,
} from "./tensor.js";

/** The types that a result of floats can have. */
export type OutType = FloatType | "bf16";

interface CommonOptions<Out> extends Omit<Options, "typicalSizes" | "maxShaders"> {
  /** Defaults to a's, or to q's. */
  outDType?: Out;
  precision?: Precision;
}

/** The operands of the epilogue are given as data. */
export interface CallOptions<Out> extends Epilogue<HostInput<FloatArray>>, CommonOptions<Out> {}

export interface MatmulOptions<Out = FloatType>
  extends CallOptions<Out>,
    Pick<Matmul, "transA" | "transB" | "blockFormat" | "gated"> {
  /** With it, b holds the codes. */
  quantization?: Quantization<HostInput>;
}

/** The zero points and scales are those of `IntegerQuantization`. The epilogue and `gated` need a result of floats. */
export interface MatmulIntegerOptions<Out = OutType | "i32">
  extends Omit<CallOptions<Out>, "precision" | "inputActivation" | "inputSlope">,
    Pick<Matmul, "transA" | "transB" | "gated"> {
  /** Defaults to i32, or to f32 with a scale. */
  outDType?: Out;
  aZeroPoint?: HostInput<ByteArray>;
  bZeroPoint?: HostInput<ByteArray>;
  aScale?: HostInput<FloatArray>;
  bScale?: HostInput<FloatArray>;
}

export interface Conv1dOptions<Out = FloatType> extends CallOptions<Out>, Conv1dAttributes {}
export interface Conv2dOptions<Out = FloatType> extends CallOptions<Out>, Conv2dAttributes {}
export interface ConvTransposeOptions<Out = FloatType>
  extends CallOptions<Out>,
    ConvTransposeAttributes {}

export interface AttentionOptions<Out = FloatType>
  extends AttentionSettings<AnyTensor>,
    CommonOptions<Out> {
  /** Broadcasts to [B, Hq, Sq, Skv]. A `Uint8Array` is 0 where a key is hidden; floats are added. */
  mask?: HostInput;
  sinks?: HostInput<FloatArray>;
  kvLengths?: HostInput<Int32Array>;
}

/** The class of a's data, unless `outDType` asks for another type. 16 bits then come as bits. */
export type OutData<A extends FloatArray, Out> = Out extends "f32"
  ? Float32Array<ArrayBuffer>
  : Out extends "bf16"
    ? Uint16Array<ArrayBuffer>
    : A extends Float32Array
      ? Out extends "f16"
        ? Uint16Array<ArrayBuffer>
        : Float32Array<ArrayBuffer>
      : A extends Uint16Array
        ? Uint16Array<ArrayBuffer>
        : A;

export interface HostResult<Data extends AnyData = FloatArray> extends HostTensor<Data> {
  shape: number[];
  /** Begins with the name of the family that ran. */
  kernel: string;
}

export type FloatResult<A extends FloatArray, Out> = HostResult<OutData<A, Out>> & MaybeBf16;

const common = {
  outDType: 0,
  precision: 0,
  kernel: 0,
  maxDispatchFlops: 0,
  shippedTuning: 0,
} as const satisfies Record<keyof CommonOptions<unknown>, 0>;
const terms = {
  bias: 0,
  addend: 0,
  channelScale: 0,
  slopes: 0,
  multiplier: 0,
  residual: 0,
} as const;
const outputSettings = {
  alpha: 0,
  beta: 0,
  activation: 0,
  slope: 0,
  clipMin: 0,
  clipMax: 0,
} as const;
const epilogueSettings = { ...outputSettings, inputActivation: 0, inputSlope: 0 } as const;
const shared = { ...terms, ...epilogueSettings, ...common } as const;
const { precision: _, ...sharedByIntegers } = {
  transA: 0,
  transB: 0,
  gated: 0,
  ...terms,
  ...outputSettings,
  ...common,
} as const;
const convolution = {
  layout: 0,
  filterLayout: 0,
  stride: 0,
  dilation: 0,
  padding: 0,
  pads: 0,
  groups: 0,
  ...shared,
} as const;
const optionNames = {
  matmul: fieldsOf<MatmulOptions>({
    transA: 0,
    transB: 0,
    quantization: 0,
    blockFormat: 0,
    gated: 0,
    ...shared,
  }),
  integer: fieldsOf<MatmulIntegerOptions>({
    aZeroPoint: 0,
    bZeroPoint: 0,
    aScale: 0,
    bScale: 0,
    ...sharedByIntegers,
  }),
  conv1d: fieldsOf<Conv1dOptions>(convolution),
  conv2d: fieldsOf<Conv2dOptions>(convolution),
  "conv-transpose": fieldsOf<ConvTransposeOptions>({ outputPadding: 0, ...convolution }),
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

const floatTypes = ["f32", "f16", "bf16"];

function checkOptions(all: CommonOptions<unknown>, kind: keyof typeof optionNames): void {
  checkFields("options", all, optionNames[kind]);
  const types: unknown[] = kind === "integer" ? ["i32", ...floatTypes] : floatTypes;
  if (all.outDType === undefined || types.includes(all.outDType)) return;
  refuse("outDType", all.outDType, `one of ${types.join(", ")}`);
}

function callOf(rest: CommonOptions<unknown>, settings: object, operands: Call["operands"]): Call {
  const { kernel, maxDispatchFlops, shippedTuning, outDType, ...attributes } = rest;
  return {
    settings: { ...settings, out: { dtype: outDType }, ...attributes },
    operands,
    options: { kernel, maxDispatchFlops, shippedTuning } as Options,
  };
}

type ProductOp = Exclude<keyof typeof optionNames, "integer" | "attention">;

function callWithEpilogue(op: ProductOp, { quantization, ...all }: MatmulOptions<unknown>): Call {
  const { scales, zeroPoints, ...format } = quantization ?? {};
  if (quantization) checkObject("quantization.scales", scales);
  const pick = (isWanted: (name: string) => boolean) =>
    Object.fromEntries(Object.entries(all).filter(([name]) => isWanted(name)));
  const epilogue = pick((name) => name in epilogueSettings);
  const settings = { op, epilogue, quantization: quantization && format };
  const rest = pick((name) => !(name in epilogueSettings || name in terms));
  return callOf(rest, settings, { scales, zeroPoints, ...pick((name) => name in terms) });
}

export function productCall(op: ProductOp, all: MatmulOptions<unknown>): Call {
  checkOptions(all, op);
  return callWithEpilogue(op, all);
}

export function integerCall(all: MatmulIntegerOptions): Call {
  checkOptions(all, "integer");
  const { aZeroPoint, bZeroPoint, aScale, bScale, ...rest } = all;
  const call = callWithEpilogue("matmul", rest);
  return { ...call, operands: { ...call.operands, aZeroPoint, bZeroPoint, aScale, bScale } };
}

export function attentionCall(all: AttentionOptions<unknown>): Call {
  checkOptions(all, "attention");
  const { mask, sinks, kvLengths, ...rest } = all;
  return callOf(rest, { op: "attention" }, { mask, sinks, kvLengths });
}
