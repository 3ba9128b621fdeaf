// Turns one channel's 36 sums into a tile of outputs, and applies the epilogue to each.
fn transform(place: Place, tile: u32, channel: u32) {
  let first = a_index(place, tile, channel);
  var rows: array<vec4f, 6>;
  // @unroll
  for (var y = 0u; y < 6u; y++) {
    var row = Line();
    // @unroll
    for (var x = 0u; x < 6u; x++) {
      row[x] = a_value(first + (6u * y + x) * a_stride_k());
    }
    rows[y] = transform_sums(row);
  }

  // The last batch axis numbers the pixels of the tile, row by row.
  var pixel = place;
  // @unroll
  for (var x = 0u; x < 4u; x++) {
    let column = transform_sums(Line(rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x], rows[5][x]));
    // @unroll
    for (var y = 0u; y < 4u; y++) {
      pixel.batch[BATCH_RANK - 1u] = 4u * y + x;
      finish(pixel, tile, channel, vec4f(column[y]));
    }
  }
}
