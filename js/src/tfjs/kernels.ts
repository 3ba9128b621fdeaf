// From a call of one of TensorFlow.js's kernels to a problem.
import type { Activation, ConvTranspose, Epilogue, Problem, Shape } from "../problem.js";
import type { Attributes, ConvInfo, Library, TensorInfo } from "./internals.js";

export interface Operands {
  a: TensorInfo;
  b: TensorInfo;
  bias: TensorInfo | null | undefined;
  slopes: TensorInfo | null | undefined;
}

export interface Translation {
  problem: Problem | ConvTranspose;
  outShape: Shape;
  /** Of the inputs, in the order of `Operands`. */
  slots: string[];
}

interface Product extends Omit<Translation, "slots"> {
  /** Of the output's channels or columns, from the end. */
  channelAxis: number;
}

export interface Kernel {
  /** TensorFlow.js's names for the two inputs. */
  a: string;
  b: string;
  /** Gives nothing where the stock kernel would refuse the call, or read it in a way of its own. */
  describe(tf: Library, a: Shape, b: Shape, attributes: Attributes): Product | undefined;
}

const activations: Record<string, Activation> = {
  linear: "none",
  relu: "relu",
  relu6: "clip",
  leakyrelu: "leaky-relu",
  sigmoid: "sigmoid",
  elu: "elu",
  prelu: "prelu",
};

const sizeOf = (shape: Shape) => shape.reduce((size, length) => size * length, 1);

function matmul(tf: Library, a: Shape, b: Shape, attributes: Attributes): Product | undefined {
  if (a.length < 2 || b.length < 2) return;
  const [transA, transB] = [!!attributes.transposeA, !!attributes.transposeB];
  const batch = tf.backend_util.assertAndGetBroadcastShape(a.slice(0, -2), b.slice(0, -2));
  return {
    problem: { op: "matmul", a: { shape: a }, b: { shape: b }, transA, transB },
    outShape: [...batch, a.at(transA ? -1 : -2), b.at(transB ? -2 : -1)] as Shape,
    channelAxis: -1,
  };
}

/** How far the last window reaches past the image. It is negative if rows or columns are left over. */
function overhang(info: ConvInfo, axis: "Height" | "Width", padBefore: number): number {
  const reach = (info[`out${axis}`] - 1) * info[`stride${axis}`] + info[`effectiveFilter${axis}`];
  return reach - padBefore - info[`in${axis}`];
}

/** What a convolution and its transpose have in common. `images` is the convolution's input. */
function geometry(
  { backend_util }: Library,
  images: Shape,
  filter: Shape,
  { strides, dilations, pad, dimRoundingMode, dataFormat = "NHWC" }: Attributes,
  isDepthwise: boolean,
) {
  const format = backend_util.convertConv2DDataFormat(dataFormat);
  const settings = [strides, dilations ?? 1, pad, dimRoundingMode, isDepthwise, format];
  const info = backend_util.computeConv2DInfo(images, filter, ...settings);
  const { top, left } = info.padInfo;
  const [bottom, right] = [overhang(info, "Height", top), overhang(info, "Width", left)];
  // With a number for `pad`, TensorFlow.js takes the width from the filter's height and its stride.
  const dropsWindows = -bottom >= info.strideHeight || -right >= info.strideWidth;
  if (dropsWindows || filter.length !== 4 || filter[2] !== info.inChannels) return;
  const isNhwc = dataFormat === "NHWC";
  const shape = isDepthwise ? [info.filterHeight, info.filterWidth, 1, info.outChannels] : filter;
  return {
    outShape: info.outShape,
    channelAxis: isNhwc ? -1 : -3,
    leftOver: [Math.max(0, -bottom), Math.max(0, -right)],
    fields: {
      b: { shape },
      layout: isNhwc ? "nhwc" : "nchw",
      stride: [info.strideHeight, info.strideWidth],
      dilation: [info.dilationHeight, info.dilationWidth],
      pads: [top, left, Math.max(0, bottom), Math.max(0, right)],
      groups: isDepthwise ? info.inChannels : 1,
    },
  } as const;
}

function convolution(isDepthwise: boolean): Kernel["describe"] {
  return (tf, a, b, attributes) => {
    const found = geometry(tf, a, b, attributes, isDepthwise);
    if (!found) return;
    const { fields, outShape, channelAxis } = found;
    const problem: Problem = { op: "conv2d", a: { shape: a }, filterLayout: "hwio", ...fields };
    return { problem, outShape, channelAxis };
  };
}

function fusedDepthwise(tf: Library, a: Shape, b: Shape, attributes: Attributes) {
  const { strides, dilations, dataFormat = "NHWC" } = attributes;
  // The stock kernel throws on the first, and takes every image for NHWC.
  if (!tf.backend_util.eitherStridesOrDilationsAreOne(strides, dilations ?? 1)) return;
  return dataFormat === "NHWC" ? convolution(true)(tf, a, b, attributes) : undefined;
}

function transposed(isDepthwise: boolean): Kernel["describe"] {
  return (tf, a, b, attributes) => {
    const outShape = [...(attributes.inputShape as Shape)];
    // Each of the stock kernels passes over one attribute.
    const ignored = isDepthwise ? { dataFormat: "NHWC" } : { dilations: 1 };
    const found = geometry(tf, outShape, b, { ...attributes, ...ignored }, isDepthwise);
    if (!found || `${found.outShape}` !== `${a}`) return;
    const { fields, leftOver, channelAxis } = found;
    // The stock depthwise kernel pads for a dilation, and then leaves it out of its taps.
    if (Math.max(...fields.dilation) > 1) return;
    const problem: ConvTranspose = {
      op: "conv-transpose",
      a: { shape: a },
      filterLayout: "hwoi",
      outputPadding: leftOver,
      ...fields,
    };
    return { problem, outShape, channelAxis };
  };
}

export const kernels: Record<string, Kernel> = {
  BatchMatMul: { a: "a", b: "b", describe: matmul },
  _FusedMatMul: { a: "a", b: "b", describe: matmul },
  Conv2D: { a: "x", b: "filter", describe: convolution(false) },
  FusedConv2D: { a: "x", b: "filter", describe: convolution(false) },
  DepthwiseConv2dNative: { a: "x", b: "filter", describe: convolution(true) },
  FusedDepthwiseConv2D: { a: "x", b: "filter", describe: fusedDepthwise },
  Conv2DBackpropInput: { a: "dy", b: "filter", describe: transposed(false) },
  DepthwiseConv2dNativeBackpropInput: { a: "dy", b: "filter", describe: transposed(true) },
};

/** Calls with one key have one translation. It is worked out for every call, so it must be cheap. */
export function keyOf(name: string, { a, b, bias, slopes }: Operands, it: Attributes): string {
  const tensors = `${name} ${a.shape} ${b.shape} ${bias?.shape} ${slopes?.shape}`;
  const epilogue = `${it.activation} ${it.leakyreluAlpha}`;
  return it.pad === undefined
    ? `${tensors} ${epilogue} ${it.transposeA} ${it.transposeB}`
    : `${tensors} ${epilogue} ${it.strides} ${it.dilations} ${it.pad} ${it.dimRoundingMode} ${it.dataFormat} ${it.inputShape}`;
}

/** Gives the reason if the call is the stock kernel's. It may throw on bad input. */
export function translate(
  tf: Library,
  kernel: Kernel,
  { a, b, bias, slopes }: Operands,
  attributes: Attributes,
): Translation | string {
  // The problem outlives the call, and a tensor's shape is an array that anybody can change.
  const product = kernel.describe(tf, [...a.shape], [...b.shape], attributes);
  if (!product) return "shape";
  const { problem, outShape, channelAxis } = product;
  if ([a.shape, b.shape, outShape].some((shape) => shape.includes(0))) return "empty";
  const channels = outShape.at(channelAxis) as number;
  const isByChannel = ({ shape }: TensorInfo) =>
    sizeOf(shape) === channels && (shape.length < 2 || shape.at(channelAxis) === channels);

  const activation = activations[attributes.activation ?? "linear"];
  if (!activation || (activation === "prelu") !== !!slopes) return "activation";
  const epilogue: Epilogue = { activation };
  if (activation === "leaky-relu") epilogue.slope = attributes.leakyreluAlpha ?? 0;
  const slots = ["a", "b"];
  if (bias) {
    const slot = isByChannel(bias) ? "bias" : "addend";
    epilogue[slot] = { shape: slot === "bias" ? [channels] : [...bias.shape] };
    slots.push(slot);
  }
  if (slopes) {
    const count = sizeOf(slopes.shape);
    if (count !== 1 && !isByChannel(slopes)) return "activation";
    epilogue.slopes = { shape: [count] };
    slots.push("slopes");
  }
  return { problem: { ...problem, epilogue }, outShape, slots };
}
