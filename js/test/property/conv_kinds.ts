// Random convolutions in one dimension, and transposed ones.
import { type Conv1d, type ConvTranspose, type Padding, upTo } from "wgemm";
import { type CaseBuilder, fixed, type Size } from "./builder.ts";
import { randomAxis } from "./conv.ts";
import type { Random } from "./random.ts";

export interface ConvWishes {
  depthwise: boolean;
  /** Few channels and large images, which a small binding forces to be cut. */
  isCut: boolean;
  /** NCHW images that a kernel can copy to NHWC. */
  isPlanar?: boolean;
}

interface Axis {
  filter: number;
  input: Size;
  output: Size;
}

const paddings = ["given", "given", "given", "valid", "same-upper", "same-lower"] as const;

function randomTransposedAxis(
  random: Random,
  builder: CaseBuilder,
  padding: Padding,
  more: number,
) {
  const stride = random.pick([1, 2, 2, 2, 3, 4]);
  const filter = random.pick([1, 2, 3, 4, 5, stride, 2 * stride]);
  const dilation = random.pick([1, 1, 1, 1, 2, 3]);
  const extra = random.chance(0.3) ? random.between(0, Math.max(stride, dilation) - 1) : 0;
  const pad = () => (padding === "given" ? random.pick([0, 0, 1, 1, 2, 5]) : 0);
  const [before, after] = [pad(), pad()];
  const outputOf = (size: number) =>
    padding.startsWith("same")
      ? size * stride
      : (size - 1) * stride + (filter - 1) * dilation + 1 + extra - before - after;
  let smallest = 1;
  while (outputOf(smallest) < 1) smallest++;
  const input = builder.size(
    smallest + more + random.pick([0, random.between(1, 9), 7]),
    smallest,
    false,
  );
  const values = input.values.map(outputOf);
  const output: Size = { dim: typeof input.dim === "number" ? values[0] : upTo(values[0]), values };
  return { filter, stride, dilation, extra, before, after, input, output };
}

/** Everything but the attributes of the spatial axes. */
function randomTensors(
  random: Random,
  builder: CaseBuilder,
  axes: Axis[],
  isTransposed: boolean,
  { depthwise, isCut, isPlanar }: ConvWishes,
) {
  const groups = depthwise ? random.pick([2, 3, 8, 13]) : random.pick([1, 1, 1, 2, 3]);
  const channels = isPlanar ? [8, 16, 24] : isCut ? [1, 3, 4, 8] : [1, 2, 3, 4, 8, 8, 16, 19, 32];
  const inputs = depthwise ? 1 : random.pick(channels);
  const outputs = random.pick(depthwise ? [1, 1, 2] : isCut ? [1, 4] : [1, 3, 4, 8, 17, 32, 70]);
  const batch = builder.size(random.between(1, 3));
  const layout = isPlanar ? "nchw" : random.pick(["nchw", "nhwc"]);
  const images = (channels: number, sizes: Size[]) =>
    layout === "nchw" ? [batch, fixed(channels), ...sizes] : [batch, ...sizes, fixed(channels)];

  // Only with OIHW can an ordinary convolution's NCHW images be cut between their channels.
  const needsOihw = isCut && !isTransposed && layout === "nchw";
  const filterLayout = random.pick([
    ...(needsOihw ? (["oihw"] as const) : (["oihw", "ohwi", "hwio"] as const)),
    ...(isTransposed ? (["iohw", "iohw", "ihwo", "hwoi"] as const) : []),
  ]);
  const hasAllInputs = ["iohw", "ihwo", "hwoi"].includes(filterLayout);
  const sizes: Record<string, number | undefined> = {
    o: hasAllInputs ? outputs : groups * outputs,
    i: hasAllInputs ? groups * inputs : inputs,
    h: axes.at(-2)?.filter,
    w: axes.at(-1)?.filter,
  };
  const filter = [...filterLayout].flatMap((axis) => sizes[axis] ?? []).map(fixed);
  const constantB = random.chance(0.45);
  const [from, to] = [axes.map(({ input }) => input), axes.map(({ output }) => output)];
  return {
    a: builder.input("a", builder.floatType(), images(groups * inputs, from)),
    b: builder.input("b", builder.floatType(), filter, { constant: constantB, dense: !constantB }),
    layout,
    filterLayout,
    groups,
    constantB,
    ...builder.output(images(groups * outputs, to), fixed(groups * outputs)),
  };
}

export function randomConv1d(random: Random, builder: CaseBuilder, wishes: ConvWishes): Conv1d {
  const padding = random.pick(paddings);
  const more = wishes.isCut ? 1500 : random.pick([0, 0, 60, 200]);
  const x = randomAxis(random, builder, padding, random.chance(0.1), more);
  return {
    op: "conv1d",
    stride: x.stride,
    dilation: x.dilation,
    padding,
    pads: [x.before, x.after],
    ...randomTensors(random, builder, [x], false, wishes),
  };
}

export function randomConvTranspose(
  random: Random,
  builder: CaseBuilder,
  wishes: ConvWishes,
): ConvTranspose {
  const padding = random.pick(paddings);
  const line = [wishes.isCut ? 900 : random.pick([0, 0, 50])];
  const more = random.chance(0.4) ? line : [wishes.isCut ? 70 : 0, 0];
  const axes = more.map((size) => randomTransposedAxis(random, builder, padding, size));
  return {
    op: "conv-transpose",
    stride: axes.map(({ stride }) => stride),
    dilation: axes.map(({ dilation }) => dilation),
    padding,
    pads: [...axes.map(({ before }) => before), ...axes.map(({ after }) => after)],
    outputPadding: axes.map(({ extra }) => extra),
    ...randomTensors(random, builder, axes, true, wishes),
  };
}
