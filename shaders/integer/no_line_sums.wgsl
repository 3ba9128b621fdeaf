// Stands in for integer/tile_zero_points where the sums need no correction, or have had it.

fn sum_lines(thread: u32) {}

fn corrected_sums(place: Place, row: u32, column: u32, sums: vec4i) -> vec4i {
  return sums;
}
