fn x_activate(x: vec4f) -> vec4f {
  return min(max(x, x_activation_parameters().xxxx), x_activation_parameters().yyyy);
}
