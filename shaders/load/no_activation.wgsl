fn x_input(values: vec4f, inside: vec4<bool>) -> vec4f {
  return values;
}
