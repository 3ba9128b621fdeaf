// The slope of leaky-relu, or the bounds of clip.
fn x_activation_parameters() -> vec2f {
  return bitcast<vec2f>(vec2u(x_activation_bits()[0], x_activation_bits()[1]));
}

fn x_activated(values: vec4f) -> vec4f {
  // `max`, `min` and `sign` drop a NaN, and with it the only sign of a fault upstream.
  return select(x_activate(values), values, is_nan(values));
}
