// (1 + tanh(u)) / 2 is logistic(2u), and the factor is 2 sqrt(2 / pi).
fn x_activate(x: vec4f) -> vec4f {
  let t = clamp(x, vec4f(-12.0), vec4f(12.0));
  return x * logistic(1.5957691216 * (t + 0.044715 * t * t * t));
}
