// Rounds to the nearest bf16, with ties to even.

fn out_write(index: u32, count: u32, values: vec4f) {
  let bits = bitcast<vec4u>(values);
  let nearest = (bits + 0x7fffu + ((bits >> vec4u(16u)) & vec4u(1u))) >> vec4u(16u);
  // Rounding would turn some NaNs into infinities or zeros.
  let halves = select(nearest, vec4u(0x7fc0u), is_nan(values));
  out_store(index, count, (halves.xz | (halves.yw << vec2u(16u))).xyxy);
}
