// Reads a quad: four neighbouring elements along n. X_WHOLE_QUADS says that they are contiguous and
// start on a word.

fn x_quad_at(index: u32) -> vec4f {
  if (X_WHOLE_QUADS && X_BITS == 32u) {
    return bitcast<vec4f>(x_four_words(index));
  }
  if (X_WHOLE_QUADS && X_BITS == 16u) {
    return x_widen(x_two_words(index / 2u));
  }
  let step = x_stride_n();
  return vec4f(x_value(index), x_value(index + step), x_value(index + 2u * step),
               x_value(index + 3u * step));
}
