// Writes whole words: values of 32 bits at any stride, or contiguous pairs of 16.

fn out_store(index: u32, count: u32, words: vec4u) {
  if (OUT_BITS == 16u) {
    out_data[index / 2u] = words.x;
    if (OUT_RUN > 2u && count > 2u) {
      out_data[index / 2u + 1u] = words.y;
    }
    return;
  }
  // @unroll
  for (var i = 0u; i < OUT_RUN; i++) {
    if (i < count) {
      out_data[index + i * out_stride_n()] = words[i];
    }
  }
}
