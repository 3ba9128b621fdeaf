// The slopes depend on the column, so epilogue/finish applies them.
fn x_activate(x: vec4f) -> vec4f {
  return x;
}
