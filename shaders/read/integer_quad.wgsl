// read/quad for the partial sums of an integer product, whose quads are always whole.

fn x_quad_at(index: u32) -> vec4i {
  return bitcast<vec4i>(x_four_words(index));
}
