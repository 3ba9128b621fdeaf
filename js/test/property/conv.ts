import { type Conv2d, type Padding, upTo } from "wgemm";
import { type CaseBuilder, fixed, type Size } from "./builder.ts";
import type { Random } from "./random.ts";

/** One spatial axis: the attributes, and the sizes of the input and the output. */
export function randomAxis(
  random: Random,
  builder: CaseBuilder,
  padding: Padding,
  pointwise: boolean,
  more = 0,
  threeTaps = false,
) {
  const filter = threeTaps ? 3 : pointwise ? 1 : random.pick([1, 2, 3, 3, 3, 4, 5]);
  const stride = threeTaps || pointwise ? 1 : random.pick([1, 1, 2, 3]);
  const dilation = threeTaps ? 1 : random.pick([1, 1, 1, 2, 3]);
  const pad = () => (padding !== "given" || pointwise ? 0 : random.pick([0, 0, 1, 2, 3]));
  const [before, after] = [pad(), pad()];
  const same = padding.startsWith("same");
  const window = (filter - 1) * dilation + 1;
  const smallest = same ? 1 : Math.max(1, window - before - after);
  const input = builder.size(
    smallest + more + random.pick([0, random.between(1, 13), 8]),
    smallest,
    false,
  );
  const values = input.values.map((size) =>
    same ? Math.ceil(size / stride) : Math.floor((size + before + after - window) / stride) + 1,
  );
  const output: Size = { dim: typeof input.dim === "number" ? values[0] : upTo(values[0]), values };
  return { filter, stride, dilation, before, after, input, output };
}

/** A `planar` one has NCHW images that a kernel can copy to NHWC. */
export function randomConv2d(
  random: Random,
  builder: CaseBuilder,
  depthwise: boolean,
  kind?: "winograd" | "planar",
): Conv2d {
  const [isWinograd, isPlanar] = [kind === "winograd", kind === "planar"];
  const groups = isWinograd ? 1 : random.pick(depthwise ? [2, 3, 8, 13, 16, 36] : [1, 1, 1, 2, 3]);
  const inputsAGroup = depthwise
    ? 1
    : random.pick(isPlanar ? [8, 16, 24] : [1, 2, 3, 4, 5, 8, 16, 19]);
  const outputsAGroup = random.pick(depthwise ? [1, 1, 1, 2, 3] : [1, 3, 4, 8, 17, 32, 70]);
  const padding = random.pick(["given", "given", "given", "valid", "same-upper", "same-lower"]);
  const pointwise = !kind && random.chance(0.15);
  const y = randomAxis(random, builder, padding, pointwise, 0, isWinograd);
  // An image that is no larger than its filter makes a plain product.
  const x = randomAxis(random, builder, padding, pointwise, kind ? 1 : 0, isWinograd);
  const batch = builder.size(random.between(1, 3));

  const layout = isPlanar ? "nchw" : random.pick(["nchw", "nhwc"]);
  const images = (channels: number, height: Size, width: Size) =>
    layout === "nchw"
      ? [batch, fixed(channels), height, width]
      : [batch, height, width, fixed(channels)];
  const filterLayout = random.pick(["oihw", "ohwi", "hwio"]);
  const outputs = groups * outputsAGroup;
  const sizes: Record<string, number> = { o: outputs, i: inputsAGroup, h: y.filter, w: x.filter };
  const filter = [...filterLayout].map((axis) => fixed(sizes[axis]));
  const constantB = random.chance(0.35);
  return {
    op: "conv2d",
    a: builder.input("a", builder.floatType(), images(groups * inputsAGroup, y.input, x.input)),
    b: builder.input("b", builder.floatType(), filter, { constant: constantB, dense: !constantB }),
    layout,
    filterLayout,
    stride: [y.stride, x.stride],
    dilation: [y.dilation, x.dilation],
    padding,
    pads: [y.before, x.before, y.after, x.after],
    groups,
    constantB,
    ...builder.output(images(outputs, y.output, x.output), fixed(outputs)),
  };
}
