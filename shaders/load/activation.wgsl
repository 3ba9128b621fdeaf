// Activates elements as they are loaded. A convolution's padding is not `inside`, and stays zero.
fn x_input(values: vec4f, inside: vec4<bool>) -> vec4f {
  return select(vec4f(), x_activated(values), inside);
}
