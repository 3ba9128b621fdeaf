// What to compute. A problem holds everything that changes a shader, and no data.

/** In the order of the C++ `DType`. */
export const dtypes = ["f32", "f16", "u8", "i32", "bf16", "i8"] as const;
/**
 * `u8` and `i8` are for integer products, and `u8` also for quantized weights and boolean masks.
 * `i32` is for lengths, and for the results of integer products.
 */
export type DType = (typeof dtypes)[number];
export type FloatType = "f32" | "f16";

export type Shape = readonly number[];

/**
 * A size or a stride: a plain number, which is compiled in, or {@link upTo}, which is given at
 * `bind` and needs no new shader when it changes.
 */
export type Dim =
  number | { readonly upTo: number; readonly multipleOf?: number; readonly fromBuffer?: boolean };

/**
 * Any multiple of `multipleOf` from 0 to `max`. Rows that are known to start on 16 bytes load
 * faster, so give `multipleOf` for a varying row length or stride if you can promise it.
 */
export function upTo(max: number, multipleOf = 1): Dim {
  return { upTo: max, multipleOf };
}

/**
 * A size that the GPU reads from the operand `length` each time that the operation runs. Tensors lie
 * in memory as if it were `max`, and only the loop over it ends early. The value is clamped to
 * `max`, and rounded down to a multiple. It may be one of a matmul's M, N, K and batch axes, or a
 * convolution's batch.
 */
export function lengthUpTo(max: number, multipleOf = 1): Dim {
  return { upTo: max, multipleOf, fromBuffer: true };
}

/** How an input lies in its buffer. */
export interface Tensor {
  /** Defaults to f32. */
  dtype?: DType;
  shape: readonly Dim[];
  /** In elements, one for each axis. Defaults to dense and row-major. */
  strides?: readonly Dim[];
  /**
   * Every byte offset given to `bind` is a multiple of this power of two, 256 by default. It may be
   * as small as one element, or 4 for quantized codes; from 16 up it costs next to nothing.
   */
  alignment?: number;
  /**
   * The input lies in the output's buffer: beside the output or, for the addend, the multiplier and
   * the residual, exactly on it.
   */
  sharesOutputBuffer?: boolean;
}

/** How the result lies in its buffer. Its shape follows from the inputs. */
export interface Output extends Pick<Tensor, "strides" | "alignment"> {
  /** Defaults to a's, or to q's. An integer product gives i32, or f32 if it has scales. */
  dtype?: FloatType | "bf16" | "i32";
}

export type Activation =
  | "none"
  | "relu"
  | "leaky-relu"
  | "clip"
  | "sigmoid"
  | "tanh"
  | "gelu"
  | "gelu-tanh"
  | "silu"
  | "hard-swish"
  | "elu"
  | "prelu";

/** out = activation(alpha * channelScale * product + bias + beta * addend) * multiplier + residual */
export interface Epilogue<T = Tensor> {
  /** Defaults to 1. */
  alpha?: number;
  /** Defaults to 1. At 0 the addend is not read. */
  beta?: number;
  /** One value for each output column or channel. */
  bias?: T;
  /** Broadcasts to the output. */
  addend?: T;
  activation?: Activation;
  /** Of `leaky-relu`, below zero. Defaults to 0.01. */
  slope?: number;
  /** The lower bound of `clip`, 0 by default. It may be `-Infinity`. */
  clipMin?: number;
  /** The upper bound of `clip`, 6 by default. It may be `Infinity`. */
  clipMax?: number;
  /** One value for each output column or channel, or one for all. */
  channelScale?: T;
  /** Of `prelu`, below zero: one for each output column or channel, or one for all. */
  slopes?: T;
  /** Broadcasts to the output. */
  multiplier?: T;
  /** Broadcasts to the output. */
  residual?: T;
  /**
   * The product takes this function of a, but a convolution's padding stays zero. It cannot be
   * `prelu`, and as `clip` it has the bounds above.
   */
  inputActivation?: Activation;
  /** Of `leaky-relu` on the input. Defaults to `slope`. */
  inputSlope?: number;
}

/** Accuracy that the caller gives up for speed. wgemm never does so unasked. */
export interface Precision {
  /** f32 and bf16 inputs, and weights with such scales, may be rounded to f16 for f16 tensor cores. */
  f16Inputs?: boolean;
  /** Sums may be kept in f16, where they stall and overflow. f32 inputs need `f16Inputs` too. */
  f16Sums?: boolean;
  /** Against quantized weights, a may be rounded to 8 bits, with a scale for each 32 values. */
  int8Inputs?: boolean;
  /** f32 and bf16 inputs may be split into two f16 halves each, for f16 tensor cores. */
  splitF32?: boolean;
  /** A 3x3 convolution of stride 1 may take Winograd's algorithm, which has a wider error bound. */
  winograd?: boolean;
}

/**
 * Weights in the layout of ONNX Runtime's MatMulNBits. With it, b is u8 [N, blocks, bytes a block]
 * and stands for the [K, N] matrix (code - zero point) * scale.
 */
export interface Quantization<T = Tensor> {
  /** Defaults to 4. The first code of a byte is in its low bits. */
  bits?: 2 | 4 | 8;
  /** A power of two from 16 to 256. Inferred from the shapes by default. */
  blockSize?: number;
  /** Floats; [N, blocks] or flat. */
  scales: T;
  /**
   * u8, packed like the codes with each row padded to a byte; or floats shaped like the scales.
   * Defaults to 2^(bits - 1).
   */
  zeroPoints?: T;
}

/** GGUF's quantized types, whose blocks hold their own scales. */
export type BlockFormat =
  | "Q4_0"
  | "Q4_1"
  | "Q5_0"
  | "Q5_1"
  | "Q8_0"
  | "Q2_K"
  | "Q3_K"
  | "Q4_K"
  | "Q5_K"
  | "Q6_K"
  | "IQ4_NL"
  | "MXFP4";

/**
 * Where a gated layer's gates are among b's N columns: the first half, or the even ones. Its output
 * is activation(gate) * up, and has N / 2 columns, as the multiplier and the residual have. The
 * epilogue's other operands have N.
 */
export type Gating = "none" | "halves" | "interleaved";

/**
 * The operands of ONNX's MatMulInteger, for an a and a b of i8 or u8. The product is
 * aScale * bScale * sum((a - aZeroPoint) * (b - bZeroPoint)), and the sum is exact in 32 bits.
 * Each of a's is one value, or [M], or [..., M, 1]; each of b's one value, or [N], or [..., 1, N].
 */
export interface IntegerQuantization<T = Tensor> {
  /** Of a's type. */
  aZeroPoint?: T;
  /** Of b's type. */
  bZeroPoint?: T;
  aScale?: T;
  bScale?: T;
}

interface Product {
  /** The left operand, or the images. */
  a: Tensor;
  /** The right operand, or the filter. */
  b: Tensor;
  /** b goes through `pack` once, and `bind` takes the packed weights. */
  constantB?: boolean;
  epilogue?: Epilogue;
  out?: Output;
  precision?: Precision;
}

/**
 * NumPy's matmul, with ONNX Gemm's transposes and epilogue. An axis broadcasts only where its size
 * is the plain number 1, never where it varies.
 */
export interface Matmul extends Product {
  op: "matmul";
  /** a's last two axes are [K, M]. */
  transA?: boolean;
  /** b's last two axes are [N, K]. */
  transB?: boolean;
  quantization?: Quantization;
  /** b is a GGUF tensor as it is stored: u8 [..., N, bytes a row], with K weights in each row. */
  blockFormat?: BlockFormat;
  gated?: Gating;
  integer?: IntegerQuantization;
  /**
   * Above 0, `bind` takes b in parts: a buffer for each run of this many of its N rows, and one for
   * the rest. It needs `transB`, a `blockFormat` or a `quantization`, and a b without a batch.
   */
  rowsPerBuffer?: number;
}

/** In one dimension, layouts have no H. */
export type Layout = "nchw" | "nhwc";
/**
 * O counts output channels and I input channels. In the first three, O has those of all groups and
 * I those of one. The last three are for `ConvTranspose`, and there it is the other way round.
 */
export type FilterLayout = "oihw" | "ohwi" | "hwio" | "iohw" | "ihwo" | "hwoi";
/** `given` uses `pads`. The others are ONNX's auto_pad, and need those pads to be zero. */
export type Padding = "given" | "valid" | "same-upper" | "same-lower";

export interface Conv2dAttributes {
  /** Of the images, the addend and the output. Defaults to NCHW. */
  layout?: Layout;
  /** Defaults to OIHW with NCHW, and to OHWI with NHWC. */
  filterLayout?: FilterLayout;
  stride?: readonly [height: number, width: number];
  dilation?: readonly [height: number, width: number];
  padding?: Padding;
  pads?: readonly [top: number, left: number, bottom: number, right: number];
  groups?: number;
}

/** ONNX's Conv in two dimensions. The batch and the image's height and width may vary. */
export interface Conv2d extends Product, Conv2dAttributes {
  op: "conv2d";
}

export interface Conv1dAttributes extends Omit<Conv2dAttributes, "stride" | "dilation" | "pads"> {
  stride?: number;
  dilation?: number;
  pads?: readonly [begin: number, end: number];
}

/**
 * ONNX's Conv in one dimension: a is [N, C, W], or [N, W, C] in the layout `nhwc`. The batch and the
 * length may vary.
 */
export interface Conv1d extends Product, Conv1dAttributes {
  op: "conv1d";
}

export interface ConvTransposeAttributes
  extends Pick<Conv2dAttributes, "layout" | "padding" | "groups"> {
  /** Defaults to ONNX's, IOHW, in either layout. */
  filterLayout?: FilterLayout;
  /** One for each dimension. */
  stride?: readonly number[];
  /** One for each dimension. */
  dilation?: readonly number[];
  /** What is cut from the output: each dimension's begin, then each end. */
  pads?: readonly number[];
  /** Added at each dimension's end, and less than its stride or dilation. */
  outputPadding?: readonly number[];
}

/**
 * ONNX's ConvTranspose, in one dimension or two as a has three axes or four. Along each, the output
 * has stride * (input - 1) + (taps - 1) * dilation + 1 + outputPadding - pads elements, or
 * stride * input with `same-upper` and `same-lower`. The batch and the image's sizes may vary.
 */
export interface ConvTranspose extends Product, ConvTransposeAttributes {
  op: "conv-transpose";
}

/** `T` is the type of the tensors: a description in a problem, and data in `context.attention`. */
export interface AttentionSettings<T = Tensor> {
  /** Defaults to 1 / sqrt(D). */
  scale?: number;
  /** The position p sees only the keys up to p. */
  causal?: boolean;
  /** Defaults to L - Sq, which puts the last query on the last key. It may be negative. */
  queryOffset?: number;
  /** The position p sees the keys from p - left to p + right. -1 is no bound. */
  window?: readonly [left: number, right: number];
  /** Broadcasts to [B, Hq, Sq, Skv]. A u8 mask is 0 where a key is hidden; floats are added. */
  mask?: T;
  /** Above 0, cap(x) = softcap * tanh(x / softcap). */
  softcap?: number;
  /** [Hq]: one more logit for each head, which counts only in the softmax's denominator. */
  sinks?: T;
  /** i32 [B], or [1] for all entries. The GPU reads them at each run, and holds them to 0 to Skv. */
  kvLengths?: T;
  /** Scores, the softmax and sums are f32 whatever `f16Sums` says. */
  precision?: Precision;
}

/**
 * out = softmax(cap(scale * q * transpose(k)) + mask) * v, of shape [B, Hq, Sq, Dv].
 *
 * Batch entry b has L keys: `kvLengths[b]`, or else Skv. Query i stands at the position
 * p = i + `queryOffset`. A query that sees no key gives zeros. B, Sq and Skv may vary.
 */
export interface Attention extends AttentionSettings {
  op: "attention";
  /** [B, Hq, Sq, D], where D is at most 256. */
  q: Tensor;
  /** [B, Hkv, Skv, D]. Query head h uses the head floor(h / (Hq / Hkv)). */
  k: Tensor;
  /** [B, Hkv, Skv, Dv], where Dv is at most 256. */
  v: Tensor;
  out?: Output;
}

/** It gets no more kinds, so that exhaustive switches keep compiling. `AnyProblem` has them all. */
export type Problem = Matmul | Conv2d;
/** What the functions take that serve every operation. More kinds will be added. */
export type AnyProblem = Problem | Attention | Conv1d | ConvTranspose;

const productSlots = ["a", "b", "scales", "zeroPoints", "bias", "addend"] as const;
const attentionSlots = ["q", "k", "v", "mask", "sinks", "kvLengths"] as const;
const integerSlots = ["aZeroPoint", "bZeroPoint", "aScale", "bScale"] as const;
const epilogueSlots = ["channelScale", "slopes", "multiplier", "residual"] as const;
export type EpilogueSlot = (typeof epilogueSlots)[number];
export type IntegerSlot = (typeof integerSlots)[number];
export type AttentionSlot = (typeof attentionSlots)[number];
/** In the order of the C++ `kHostSlots`. */
export const operandSlots = [
  ...productSlots,
  ...attentionSlots,
  ...integerSlots,
  ...epilogueSlots,
  "out",
  "scratch",
] as const;
/** In the order of the C++ `Slot`. */
export const slots = [
  ...productSlots,
  "out",
  "scratch",
  "parameters",
  "length",
  ...attentionSlots,
  ...integerSlots,
  ...epilogueSlots,
] as const;
/** The buffers that a dispatch can bind. */
export type Slot = (typeof slots)[number];

/** One `T` for each operand. Leave out those that the problem lacks. */
export type Operands<T> = { [S in (typeof operandSlots)[number]]?: T | undefined };

/** All that a caller gives to `bind`. */
export const boundSlots = [...operandSlots, "length"] as const;
export type BoundOperands<T> = Operands<T> & {
  /** One u32 at a multiple of 4 bytes, for a problem with {@link lengthUpTo}. */
  length?: T | undefined;
};
