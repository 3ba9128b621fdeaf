// Writes contiguous values in groups of 8 bytes: four f16, or two f32.

fn out_write(index: u32, count: u32, values: vec4f) {
  if (OUT_BITS == 16u) {
    out_data[index / 4u] = round_to_halves(values);
    return;
  }
  out_data[index / 2u] = bitcast<vec2u>(values.xy);
  if (count > 2u) {
    out_data[index / 2u + 1u] = bitcast<vec2u>(values.zw);
  }
}
