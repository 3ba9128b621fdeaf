// The activations are built from these functions, because WGSL's own `exp` and `tanh` may give NaN
// for large arguments.

// exp(-t), for any t >= 0.
fn decay(t: vec4f) -> vec4f {
  return select(exp(-min(t, vec4f(87.0))), vec4f(), t >= vec4f(87.0));
}

fn logistic(x: vec4f) -> vec4f {
  let e = decay(abs(x));
  return select(e, vec4f(1.0), x >= vec4f()) / (1.0 + e);
}
