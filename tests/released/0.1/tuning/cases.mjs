// The problems in the stored tables, and their kernels. The settings are so odd that no planner
// would choose them, so a kernel that has them came from the table.
const f16 = (...shape) => ({ dtype: "f16", shape });
const f32 = (...shape) => ({ shape });
const u8 = (...shape) => ({ dtype: "u8", shape });

export const cases = [
  {
    words: "matmul 20x40x48",
    problem: { op: "matmul", a: f32(20, 48), b: f32(48, 40) },
    kernel: "tiled:tile=24x40x8,block=2x4,vector=2,pad=3,prefetch=1,leave=1,unroll=1,split=3",
  },
  {
    words: "matmul 20x40x48 --dtype f16 --trans-b",
    problem: { op: "matmul", a: f16(20, 48), b: f16(40, 48), transB: true },
    kernel: "direct:tile=6x24,block=1x4,subgroups=0,unroll=0,split=0",
  },
  {
    words: "matmul 5x24x64 --dtype f16 --bits 4",
    problem: {
      op: "matmul",
      a: f16(5, 64),
      b: u8(24, 2, 16),
      quantization: { scales: f16(24, 2) },
    },
    kernel:
      "gemv:rows=3,columns=4,lanes=2x2,depth=3,codes=8,subgroups=0,transposed=0,unroll=0,split=0",
  },
  {
    words: "matmul 5x7x32 --bits 8 --block-size 16 --zero-points",
    problem: {
      op: "matmul",
      a: f32(5, 32),
      b: u8(7, 2, 16),
      quantization: { bits: 8, scales: f32(7, 2), zeroPoints: u8(7, 2) },
    },
    kernel: "naive:tile=3x5,split=0",
  },
  {
    words: "conv2d 1x4x6x6 8x3x3 --layout nhwc --pad 1 --constant",
    problem: {
      op: "conv2d",
      a: f32(1, 6, 6, 4),
      b: f32(8, 3, 3, 4),
      layout: "nhwc",
      pads: [1, 1, 1, 1],
      constantB: true,
    },
    kernel: "tiled:tile=12x24x8,block=1x2,vector=1,pad=3,prefetch=0,leave=0,unroll=0,split=0",
  },
  {
    words: "conv2d 1x4x7x7 4x3x3 --stride 2 --groups 4",
    problem: { op: "conv2d", a: f32(1, 4, 7, 7), b: f32(4, 1, 3, 3), stride: [2, 2], groups: 4 },
    kernel: "depthwise:strip=3,threads=24,unroll=0,split=0",
  },
];

/** An adapter's name changes with its driver, so the stored one gives way to the present one. */
export function renamed(table, name) {
  const adapter = name
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    .join("-");
  return { ...table, entries: table.entries.map((entry) => ({ ...entry, adapter })) };
}
