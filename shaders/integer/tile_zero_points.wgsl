// integer/zero_points for the cores that work from tiles. They call `sum_lines` for each pair of
// tiles, and the epilogue calls `corrected_sums`.

fn sum_lines(thread: u32) {
  if (NEEDS_ROW_SUMS) {
    a_sum_lines(thread);
  }
  if (NEEDS_COLUMN_SUMS) {
    b_sum_lines(thread);
  }
}

fn corrected_sums(place: Place, row: u32, column: u32, sums: vec4i) -> vec4i {
  let first = column / 4u % (B_TILE / 4u) * 4u;
  let column_sums = vec4i(b_line_sums[first], b_line_sums[first + 1u], b_line_sums[first + 2u],
                          b_line_sums[first + 3u]);
  return without_zero_points(place, row, column, sums, a_line_sums[row % A_TILE], column_sums,
                             place.k_end - place.k_begin);
}
