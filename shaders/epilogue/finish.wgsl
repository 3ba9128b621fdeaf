// The epilogue, which every multiply core calls with neighbouring accumulators of one row: OUT_RUN
// of them, or as many pairs if it is GATED. Those past an edge of the output are dropped.

// The slope of leaky-relu, or the bounds of clip.
fn activation_parameters() -> vec2f {
  return bitcast<vec2f>(vec2u(activation_bits()[0], activation_bits()[1]));
}

fn finish(place: Place, row: u32, column: u32, sums: vec4<Total>) {
  if (row >= size_m() || column >= size_n()) {
    return;
  }
  var values = scaled_sums(place, row, column, sums) * bitcast<f32>(alpha_bits());
  values = bias_add(values, 1.0, place, row, column);
  values = addend_add(values, bitcast<f32>(beta_bits()), place, row, column);
  // Only the partial sums of a split k have a stride along k.
  let index = out_index(place, row, column) + place.slice * out_stride_k();
  // `max`, `min` and `sign` drop a NaN, and with it the only sign of a fault upstream.
  let activated = select(activate(values), values, is_nan(values));
  if (GATED) {
    out_write(index, (size_n() - column) / 2u, activated.xzxz * values.ywyw);
  } else {
    out_write(index, size_n() - column, activated);
  }
}
