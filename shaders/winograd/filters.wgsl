// Transforms the 3x3 taps from one input channel to one output channel.
fn transform(place: Place, input: u32, output: u32) {
  var rows: array<Line, 3>;
  // @unroll
  for (var y = 0u; y < 3u; y++) {
    let left = b_index(place, input, output) + y * FILTER_ROW_PITCH;
    rows[y] = transform_taps(
        vec3f(b_value(left), b_value(left + b_stride_k()), b_value(left + 2u * b_stride_k())));
  }

  let first = out_index(place, input, output);
  // @unroll
  for (var x = 0u; x < 6u; x++) {
    let column = transform_taps(vec3f(rows[0][x], rows[1][x], rows[2][x]));
    // @unroll
    for (var y = 0u; y < 6u; y++) {
      out_write(first + (6u * y + x) * out_stride_k(), 1u, vec4f(column[y]));
    }
  }
}
