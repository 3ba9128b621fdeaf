// Stands in for matrix/redo_large_weights where no weights are dequantized to f16.

fn redo_sums(place: Place, row: u32, column: u32, sums: vec4<Total>) -> vec4<Total> {
  return sums;
}
