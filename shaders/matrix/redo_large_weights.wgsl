// A code times its scale can be finite in f32 and out of the range of an f16 matrix. The loader turns
// such weights into NaN, and each output that they spoil is recomputed here by a scalar loop in
// f32. No real model has such a scale, so only the test for NaN must be fast.

fn has_large_weights(place: Place, row: u32, column: u32) -> bool {
  let cursor = x_cursor(place, select(column, row, WEIGHTS_ARE_A));
  for (var k = place.k_begin; k < place.k_end; k += X_RUN) {
    for (var group = 0u; group < X_RUN_GROUPS; group++) {
      if (x_exceeds_f16(x_fetch(cursor, k), group)) {
        return true;
      }
    }
  }
  return false;
}

fn redo_sums(place: Place, row: u32, column: u32, sums: vec4f) -> vec4f {
  var redone = sums;
  if (any(is_nan(sums)) && row < size_m()) {
    for (var i = 0u; i < 4u; i++) {
      // Recomputing a NaN that has another cause would give NaN again, as slowly as the naive
      // kernel.
      if (column + i < size_n() && has_large_weights(place, row, column + i)) {
        redone = select(redone, vec4f(plain_sum(place, row, column + i)), vec4u(0u, 1u, 2u, 3u) == vec4u(i));
      }
    }
  }
  return redone;
}
