// Computes one output by a scalar loop in f32, for the rare inputs that f16 matrices cannot hold.
fn plain_sum(place: Place, row: u32, column: u32) -> f32 {
  let a = a_cursor(place, row);
  let b = b_cursor(place, column);
  var sum = 0.0;
  for (var k = place.k_begin; k < place.k_end; k++) {
    sum = fma(a_element(a, k), b_element(b, k), sum);
  }
  return sum;
}
