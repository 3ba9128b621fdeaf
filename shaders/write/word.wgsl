// Writes whole words: f32 at any stride, or contiguous pairs of f16.

fn out_write(index: u32, count: u32, values: vec4f) {
  if (OUT_BITS == 16u) {
    let words = round_to_halves(values);
    out_data[index / 2u] = words.x;
    if (count > 2u) {
      out_data[index / 2u + 1u] = words.y;
    }
    return;
  }
  // @unroll
  for (var i = 0u; i < OUT_RUN; i++) {
    if (i < count) {
      out_data[index + i * out_stride_n()] = bitcast<u32>(values[i]);
    }
  }
}
