// The time that the 16-bit floats take to convert, with the allocation of the result.
import { fromBf16, fromF16, toBf16, toF16 } from "wgemm";
import { median } from "../engines/wall_clock.ts";

const VALUES = 1 << 24;

/** In seconds a value. */
export function conversionCosts(): Record<string, number> {
  const weights = new Float32Array(VALUES).map(() => (Math.random() - 0.5) / 10);
  const [f16, bf16] = [toF16(weights), toBf16(weights)];
  const time = (convert: () => unknown) =>
    median(
      Array.from({ length: 5 }, () => {
        const start = performance.now();
        convert();
        return (performance.now() - start) / 1000 / VALUES;
      }),
    );
  return {
    toF16: time(() => toF16(weights)),
    fromF16: time(() => fromF16(f16)),
    toBf16: time(() => toBf16(weights)),
    fromBf16: time(() => fromBf16(bf16)),
  };
}
