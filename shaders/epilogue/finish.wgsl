// The epilogue, which every multiply core calls with OUT_RUN neighbouring accumulators of one row.
// Those past an edge of the output are dropped.

// The slope of leaky-relu, or the bounds of clip.
fn activation_parameters() -> vec2f {
  return bitcast<vec2f>(vec2u(activation_bits()[0], activation_bits()[1]));
}

fn finish(place: Place, row: u32, column: u32, sums: vec4f) {
  if (row >= size_m() || column >= size_n()) {
    return;
  }
  var values = sums * bitcast<f32>(alpha_bits());
  values = bias_add(values, 1.0, place, row, column);
  values = addend_add(values, bitcast<f32>(beta_bits()), place, row, column);
  // Only the partial sums of a split k have a stride along k.
  let index = out_index(place, row, column) + place.slice * out_stride_k();
  // `max`, `min` and `sign` drop a NaN, and with it the only sign of a fault upstream.
  out_write(index, size_n() - column, select(activate(values), values, is_nan(values)));
}
