// Writes bf16 values, or f16 without `shader-f16`, where the other half of a word may belong to another
// invocation, or lie outside the output. Integer atomics leave that half alone, in whatever order
// they land.

fn out_store(index: u32, count: u32, words: vec4u) {
  let halves = (words.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
  let pairs = halves | (halves.yzwx << vec4u(16u));
  let last = min(count, OUT_RUN) - 1u;
  // @unroll
  for (var i = 0u; i < OUT_RUN; i++) {
    if (i < count) {
      let element = index + i * out_stride_n();
      let is_low = element % 2u == 0u;
      // A word that is wholly this run's takes one store, in place of four atomics.
      let owns_word = out_stride_n() == 1u && select(i > 0u, i < last, is_low);
      if (!owns_word) {
        let shift = element % 2u * 16u;
        atomicAnd(&out_data[element / 2u], ~(0xffffu << shift));
        atomicOr(&out_data[element / 2u], halves[i] << shift);
      } else if (is_low) {
        atomicStore(&out_data[element / 2u], pairs[i]);
      }
    }
  }
}
