fn x_activate(x: vec4f) -> vec4f {
  let t = min(abs(x), vec4f(20.0));
  let e = decay(2.0 * t);
  // Near zero, 1 - e loses its digits to cancellation, so the Taylor series is used there.
  let square = t * t;
  let series = t + t * square * (-1.0 / 3.0 + square * (2.0 / 15.0 - square * (17.0 / 315.0)));
  return sign(x) * select((1.0 - e) / (1.0 + e), series, t < vec4f(0.125));
}
