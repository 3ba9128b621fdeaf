// Writes single f16 values, on a device with `shader-f16`.

fn out_store(index: u32, count: u32, words: vec4u) {
  let halves = vec4h(from_halves(words.xy));
  // @unroll
  for (var i = 0u; i < OUT_RUN; i++) {
    if (i < count) {
      out_data[index + i * out_stride_n()] = halves[i];
    }
  }
}
