// The online softmax. A row keeps its largest logit so far, the `top`, and sums that are weighted
// relative to it. When the top rises, the sums decay to match.

// WGSL cannot spell an infinity. A hidden key has the least finite logit, and no top or visible key is
// below LEAST, which is far enough above it to leave a hidden key no weight.
const HIDDEN = -0x1.fffffep127f;
const LEAST = -0x1.ffffp127f;

// Raises values to `least`, which must be negative, and keeps a NaN. It compares the bits, since on
// NVIDIA a select on `values < least` drops a NaN, as `max` does.
fn at_least(values: vec4f, least: f32) -> vec4f {
  const MINUS_INFINITY = 0xff800000u;
  let first = bitcast<u32>(least);
  return select(values, vec4f(least), bitcast<vec4u>(values) - first <= vec4u(MINUS_INFINITY - first));
}

// With PLAIN_LOGITS, logits are the bare scores, and the scale waits for this multiplication.
fn exponent_scale() -> f32 {
  return select(1.0, bitcast<f32>(scale_bits()), PLAIN_LOGITS) * 1.4426950408889634;
}

// How far logits lie below a top. This is exact near the top, however large they are. The floor
// keeps the next multiplication finite, and a compiler with fast math from moving that before the
// subtraction, where LEAST would overflow.
fn below(logits: vec4f, top: f32) -> vec4f {
  // The scale of plain logits is no constant, so nothing can be folded. They are spared the work.
  if (PLAIN_LOGITS) {
    return logits - top;
  }
  return at_least(logits - top, -0x1p100f);
}

fn weights_of(logits: vec4f, top: f32) -> vec4f {
  return exp2(fma(below(logits, top), vec4f(exponent_scale()), vec4f(f32(PEAK))));
}

fn decay_of(top: f32, raised: f32) -> f32 {
  return exp2(below(vec4f(top), raised).x * exponent_scale());
}

// Folds the values of a row's threads: their tops to the largest, or their totals to the sum.
fn folded(so_far: f32, value: f32, takes_largest: bool) -> f32 {
  return select(so_far + value, max(so_far, value), takes_largest);
}

fn largest_of(values: vec4f) -> f32 {
  return max(max(values.x, values.y), max(values.z, values.w));
}

fn total_of(values: vec4f) -> f32 {
  return (values.x + values.y) + (values.z + values.w);
}

// Four neighbouring outputs of a row, over some of its keys.
struct Part {
  top: f32,
  total: f32,
  sums: vec4f,
}

fn joined(first: Part, second: Part) -> Part {
  let top = max(first.top, second.top);
  let decays = vec2f(decay_of(first.top, top), decay_of(second.top, top));
  return Part(top, first.total * decays.x + second.total * decays.y,
              first.sums * decays.x + second.sums * decays.y);
}
