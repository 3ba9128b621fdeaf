// Single f16 values, where the other half of a word may be another invocation's, or not the
// output's at all. Integer atomics leave that half alone, in whatever order they land.

fn out_write(index: u32, count: u32, values: vec4f) {
  let words = round_to_halves(values);
  // @unroll
  for (var i = 0u; i < OUT_RUN; i++) {
    if (i < count) {
      let element = index + i * out_stride_n();
      let shift = element % 2u * 16u;
      let bits = (words[i / 2u] >> (i % 2u * 16u)) & 0xffffu;
      atomicAnd(&out_data[element / 2u], ~(0xffffu << shift));
      atomicOr(&out_data[element / 2u], bits << shift);
    }
  }
}
