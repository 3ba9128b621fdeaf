// Stands in for epilogue/scales in a product of floats.

fn scaled_sums(place: Place, row: u32, column: u32, sums: vec4f) -> vec4f {
  return sums;
}
