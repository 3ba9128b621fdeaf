fn x_activate(x: vec4f) -> vec4f {
  return logistic(x);
}
