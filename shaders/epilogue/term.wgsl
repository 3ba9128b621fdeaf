fn x_add(values: vec4f, weight: f32, place: Place, row: u32, column: u32) -> vec4f {
  return fma(x_quad_at(x_index(place, row, column)), vec4f(weight), values);
}

fn x_multiply(values: vec4f, place: Place, row: u32, column: u32) -> vec4f {
  return values * x_quad_at(x_index(place, row, column));
}
