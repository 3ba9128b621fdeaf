// Transforms one channel of a 6x6 patch. What lies outside the image counts as zero.
fn transform(place: Place, tile: u32, channel: u32) {
  let corner = a_line_at(place, tile, channel);
  var columns: Square;
  // @unroll
  for (var y = 0u; y < 6u; y++) {
    var row = Line();
    // @unroll
    for (var x = 0u; x < 6u; x++) {
      let address = a_address_in_patch(corner, y, x, 0u);
      let value = select(0.0, a_value(address.index), address.inside);
      row[x] = a_input(vec4f(value), vec4(address.inside)).x;
    }
    row = transform_inputs(row);
    // @unroll
    for (var x = 0u; x < 6u; x++) {
      columns[x][y] = row[x];
    }
  }

  let first = out_index(place, tile, channel);
  // @unroll
  for (var x = 0u; x < 6u; x++) {
    let column = transform_inputs(columns[x]);
    // @unroll
    for (var y = 0u; y < 6u; y++) {
      out_write(first + (6u * y + x) * out_stride_k(), 1u, vec4f(column[y]));
    }
  }
}
