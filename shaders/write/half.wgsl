// Writes single f16 values, on a device with `shader-f16`.

fn out_write(index: u32, count: u32, values: vec4f) {
  let halves = vec4h(from_halves(round_to_halves(values)));
  // @unroll
  for (var i = 0u; i < OUT_RUN; i++) {
    if (i < count) {
      out_data[index + i * out_stride_n()] = halves[i];
    }
  }
}
