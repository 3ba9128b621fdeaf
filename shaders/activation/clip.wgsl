fn activate(x: vec4f) -> vec4f {
  return min(max(x, activation_parameters().xxxx), activation_parameters().yyyy);
}
