// The problems that a check times.
import type { AnyProblem, Calibration, FloatType } from "wgemm";

/** So that one run takes well under a GPU's watchdog, even on a phone. */
function sizeFor(isSoftware: boolean, calibration?: Calibration): number {
  const peak = calibration?.flopsPerSecond ?? 0;
  if (isSoftware) return 128;
  if (peak >= 1e13) return 4096;
  return peak >= 1e12 ? 2048 : 1024;
}

export function problemsToTime(
  isSoftware: boolean,
  calibration?: Calibration,
): [name: string, problem: AnyProblem][] {
  const size = sizeFor(isSoftware, calibration);
  const square = (dtype: FloatType): [string, AnyProblem] => {
    const matrix = { dtype, shape: [size, size] };
    return [`${dtype} matmul ${size} × ${size} × ${size}`, { op: "matmul", a: matrix, b: matrix }];
  };
  const width = isSoftware ? 256 : 4096;
  const [images, side, channels] = isSoftware ? [1, 14, 16] : [size / 128, 56, 64];
  const [heads, tokens] = isSoftware ? [1, 32] : [8, size / 2];
  const sequence = { dtype: "f16", shape: [1, heads, tokens, isSoftware ? 16 : 64] } as const;
  return [
    square("f32"),
    square("f16"),
    [
      `Q4_0 weights 1 × ${width} × ${width}`,
      {
        op: "matmul",
        a: { shape: [1, width] },
        // A block of 32 weights has 18 bytes.
        b: { dtype: "u8", shape: [width, (width / 32) * 18] },
        blockFormat: "Q4_0",
      },
    ],
    [
      `f32 conv 3 × 3 on ${images} × ${side} × ${side} × ${channels}`,
      {
        op: "conv2d",
        layout: "nhwc",
        a: { shape: [images, side, side, channels] },
        b: { shape: [channels, 3, 3, channels] },
        constantB: true,
        padding: "same-upper",
      },
    ],
    [
      `f16 attention ${sequence.shape.join(" × ")}`,
      { op: "attention", q: sequence, k: sequence, v: sequence },
    ],
  ];
}
