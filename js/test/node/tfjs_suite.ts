// TensorFlow.js's own tests of the operations that the plugin takes over.
import { expect, test } from "vitest";
import { type PluginOptions, useWgemm } from "wgemm/tfjs";
import { deviceOf, loadTfjs, withoutGpuErrors } from "./tfjs.ts";
import { isQuickTier } from "./tier.ts";

const files = [
  ...["mat_mul", "conv1d", "conv2d", "conv2d_separable", "conv2d_transpose", "depthwise_conv2d"],
  ...["fused/fused_mat_mul", "fused/fused_conv2d", "fused/fused_depthwise_conv2d"],
];
const SPEC_COUNT = 309;
/** The quick tier takes one in this many. */
const SAMPLE_STEP = 10;

/** The only tests that may reach a stock kernel, by the reason for which they must. */
const onStock: Record<string, RegExp> = {
  dtype: /upcasts when dtypes dont match/,
  empty: /has zero in its shape/,
  activation: /with full 3-D PReLU|fused depthwiseConv2D: prelu/,
  // The second has an input that no convolution of its output would give.
  shape: /matmul throws when passed a vector|conv2dTranspose: input=8x8x8,output=4x4x8,f=8,s=1/,
  "invalid-argument": /^matmul.*(do not match|inner dimensions dont match|non matrices)/,
};

/** Those whose operation throws before it reaches a kernel. */
const reachNoKernel = /throws|raises error/;

/** @param sample Which of the quick tier's samples to take. */
export async function testSpecs(options: PluginOptions, sample: number): Promise<void> {
  const { tf, specs } = await loadTfjs(files);
  const plugin = await useWgemm(tf, { ...options, sync: true });
  test("all of them are found", () => expect(specs).toHaveLength(SPEC_COUNT));

  for (const [index, { name, run }] of specs.entries()) {
    if (isQuickTier && index % SAMPLE_STEP !== sample) continue;
    test(name, async () => {
      const before = plugin.stats;
      tf.engine().startScope();
      await withoutGpuErrors(deviceOf(tf), run).finally(() => tf.engine().endScope());

      const { wgemm, reasons } = plugin.stats;
      const met = Object.keys(reasons).filter((key) => reasons[key] !== before.reasons[key]);
      expect(met).toEqual(Object.keys(onStock).filter((key) => onStock[key].test(name)));
      if (met.length === 0 && !reachNoKernel.test(name))
        expect(wgemm).toBeGreaterThan(before.wgemm);
    });
  }
}
