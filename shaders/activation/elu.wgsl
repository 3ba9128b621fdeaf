fn x_activate(x: vec4f) -> vec4f {
  let t = max(-x, vec4f());
  // Near zero, exp(-t) - 1 loses its digits to cancellation, so the Taylor series is used there.
  let s = min(t, vec4f(0.125));
  let series = -s * (1.0 - s * (0.5 - s * (1.0 / 6.0 - s * (1.0 / 24.0 - s * (1.0 / 120.0)))));
  return select(x, select(decay(t) - 1.0, series, t < vec4f(0.125)), x < vec4f());
}
