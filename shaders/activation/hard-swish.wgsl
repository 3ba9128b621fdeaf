fn x_activate(x: vec4f) -> vec4f {
  return x * saturate(x * (1.0 / 6.0) + 0.5);
}
