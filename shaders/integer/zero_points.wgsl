// The cores multiply signed bytes as they are. With zero points za and zb, the sum over `count` steps
// of (a - za)(b - zb) is that of ab, less zb times that of a, less za times that of b, plus
// count * za * zb. All of it wraps round in 32 bits, so only the result need fit.

fn without_zero_points(place: Place, row: u32, column: u32, sums: vec4i, row_sum: i32,
                       column_sums: vec4i, count: u32) -> vec4i {
  // The loaders have taken 128 off each u8.
  let a_point = vec4i(a_zero_add(vec4f(select(-128.0, 0.0, A_IS_SIGNED)), 1.0, place, row, column));
  let b_point = vec4i(b_zero_add(vec4f(select(-128.0, 0.0, B_IS_SIGNED)), 1.0, place, row, column));
  return sums - b_point * row_sum - a_point * (column_sums - i32(count) * b_point);
}
