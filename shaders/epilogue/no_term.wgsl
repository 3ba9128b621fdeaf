fn x_add(values: vec4f, weight: f32, place: Place, row: u32, column: u32) -> vec4f {
  return values;
}

fn x_multiply(values: vec4f, place: Place, row: u32, column: u32) -> vec4f {
  return values;
}
