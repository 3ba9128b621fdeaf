// Undoes the scaling of halves/split.

const INFINITY_BITS = 0x7f800000u;

// Divides by two to the power of `shifts`, which may be far more than an f32 can hold.
fn unscaled(sums: vec4f, shifts: vec4i) -> vec4f {
  let sign = bitcast<vec4u>(sums) & vec4u(0x80000000u);
  let bits = bitcast<vec4i>(sums) & vec4i(0x7fffffff);
  let exponent = (bits >> vec4u(23u)) - shifts;
  let magnitude = select(bitcast<vec4u>(bits - (shifts << vec4u(23u))), vec4u(INFINITY_BITS), exponent > vec4i(254));
  return bitcast<vec4f>(sign | select(magnitude, vec4u(), (exponent < vec4i(1)) | (bits < vec4i(1 << 23u))));
}

// A line with a NaN makes all its outputs NaN. An infinity has no low half, so the outputs of a line
// with one are recomputed in f32, slowly.
fn redo_sums(place: Place, row: u32, column: u32, sums: vec4f) -> vec4f {
  let of_row = a_largest(place, row);
  var shifts: vec4i;
  var worst: vec4u;
  // @unroll
  for (var i = 0u; i < 4u; i++) {
    let of_column = b_largest(place, column + i);
    shifts[i] = shift_for(of_row) + shift_for(of_column);
    worst[i] = max(of_row, of_column);
  }
  var results = unscaled(sums, shifts);
  if (any(worst >= vec4u(INFINITY_BITS)) && row < size_m()) {
    results = select(results, bitcast<vec4f>(worst), worst > vec4u(INFINITY_BITS));
    for (var i = 0u; i < 4u; i++) {
      let is_due = (vec4u(0u, 1u, 2u, 3u) == vec4u(i)) & (worst == vec4u(INFINITY_BITS));
      if (any(is_due) && column + i < size_n()) {
        results = select(results, vec4f(plain_sum(place, row, column + i)), is_due);
      }
    }
  }
  return results;
}
