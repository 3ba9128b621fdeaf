// A case as a wgemm problem, in any of the layouts that an engine may prefer.
import type { ConvTranspose, FilterLayout, Layout, Problem, Shape } from "wgemm";
import {
  BLOCK_SIZE,
  groupsOf,
  isConstant,
  outputSizeOf,
  type ProductCase,
  padOf,
} from "./suite.ts";

/** Of a product's b; or of a convolution's images, and then its filter. */
export type Arrangement = "kn" | "nk" | `${Layout} ${FilterLayout}`;

export type ProductProblem = Problem | ConvTranspose;

export interface Shapes {
  a: Shape;
  b: Shape;
  scales?: Shape;
  out: Shape;
}

/** The layout that the suite states, which is the only one that wgemm is given. */
export function statedArrangement(item: ProductCase): Arrangement {
  if (item.op === "conv2d") return item.layout === "nchw" ? "nchw oihw" : "nhwc ohwi";
  return item.transB ? "nk" : "kn";
}

function layoutsOf(arrangement: Arrangement) {
  const [layout, filterLayout] = arrangement.split(" ") as [Layout, FilterLayout];
  return { layout, filterLayout };
}

function inOrder(axes: string, sizes: Record<string, number>): Shape {
  return [...axes].map((axis) => sizes[axis] as number);
}

export function shapesOf(item: ProductCase, arrangement: Arrangement): Shapes {
  if (item.op === "matmul") {
    const { m, n, k, bits } = item;
    const batch = item.batch ? [item.batch] : [];
    const dense = { a: [...batch, m, k], out: [...batch, m, n] };
    if (!bits) return { ...dense, b: [...batch, ...inOrder(arrangement, { n, k })] };
    const blocks = Math.ceil(k / BLOCK_SIZE);
    return { ...dense, b: [n, blocks, (BLOCK_SIZE * bits) / 8], scales: [n, blocks] };
  }
  const { layout, filterLayout } = layoutsOf(arrangement);
  const { batch: n, size, filter, inputs, outputs } = item;
  const side = outputSizeOf(item);
  return {
    a: inOrder(layout, { n, c: inputs, h: size, w: size }),
    b: inOrder(filterLayout, { o: outputs, i: inputs / groupsOf(item), h: filter, w: filter }),
    out: inOrder(layout, { n, c: outputs, h: side, w: side }),
  };
}

export function problemOf(
  item: ProductCase,
  arrangement = statedArrangement(item),
): ProductProblem {
  const { dtype } = item;
  const shapes = shapesOf(item, arrangement);
  const dense = {
    a: { dtype, shape: shapes.a },
    b: { dtype, shape: shapes.b },
    constantB: isConstant(item),
    ...(item.precision && { precision: item.precision }),
  };
  if (item.op === "conv2d") {
    const { stride = 1 } = item;
    const pad = padOf(item);
    return {
      op: item.transposed ? "conv-transpose" : "conv2d",
      ...dense,
      ...layoutsOf(arrangement),
      stride: [stride, stride],
      pads: [pad, pad, pad, pad],
      groups: groupsOf(item),
    };
  }
  if (!shapes.scales) return { op: "matmul", ...dense, transB: arrangement === "nk" };
  return {
    op: "matmul",
    a: dense.a,
    b: { dtype: "u8", shape: shapes.b },
    quantization: {
      bits: item.bits,
      blockSize: BLOCK_SIZE,
      scales: { dtype, shape: shapes.scales },
    },
  };
}
