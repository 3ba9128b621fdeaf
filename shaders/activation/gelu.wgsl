// x times the normal distribution function, with erfc by formula 7.1.26 of Abramowitz and Stegun,
// which is within 1.5e-7.
fn x_activate(x: vec4f) -> vec4f {
  let z = min(abs(x), vec4f(20.0)) * 0.7071067812;
  let t = 1.0 / (1.0 + 0.3275911 * z);
  let series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 +
               t * (-1.453152027 + t * 1.061405429))));
  let tail = 0.5 * series * decay(z * z);
  return x * select(1.0 - tail, tail, x < vec4f());
}
