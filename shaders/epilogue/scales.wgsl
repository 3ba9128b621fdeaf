// Turns an integer product's sums into floats, by the scales of their row and columns.

fn scaled_sums(place: Place, row: u32, column: u32, sums: vec4i) -> vec4f {
  let exact = vec4f(corrected_sums(place, row, column, sums));
  return b_factor_multiply(a_factor_multiply(exact, place, row, column), place, row, column);
}
