// The epilogue, for neighbouring accumulators of one row: OUT_RUN of them, or as many pairs if it is
// GATED. Those past an edge of the output are dropped.

fn finish_run(place: Place, row: u32, column: u32, sums: vec4<Total>) {
  if (row >= size_m() || column >= size_n()) {
    return;
  }
  var values = scaled_sums(place, row, column, sums) * bitcast<f32>(alpha_bits());
  values = gain_multiply(values, place, row, column);
  values = bias_add(values, 1.0, place, row, column);
  values = addend_add(values, bitcast<f32>(beta_bits()), place, row, column);

  var results = out_activated(values);
  if (HAS_SLOPES) {
    results = select(results, slopes_multiply(results, place, row, column), results < vec4f());
  }
  if (GATED) {
    results = results.xxzz * values.yyww;
  }
  results = multiplier_multiply(results, place, row, column);
  results = residual_add(results, 1.0, place, row, column);

  // Only the partial sums of a split k have a stride along k.
  let index = out_index(place, row, column) + place.slice * out_stride_k();
  if (GATED) {
    out_write(index, (size_n() - column) / 2u, results.xzxz);
  } else {
    out_write(index, size_n() - column, results);
  }
}
