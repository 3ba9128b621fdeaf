fn x_activate(x: vec4f) -> vec4f {
  return select(x, x * x_activation_parameters().x, x < vec4f());
}
