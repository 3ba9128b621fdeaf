fn activate(x: vec4f) -> vec4f {
  return select(x, x * activation_parameters().x, x < vec4f());
}
