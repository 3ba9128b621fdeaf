fn x_activate(x: vec4f) -> vec4f {
  return x * logistic(x);
}
