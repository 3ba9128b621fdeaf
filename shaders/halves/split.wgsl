// Each row of a and each column of b is scaled by a power of two that brings its largest magnitude
// between 2^14 and 2^15. So the halves never overflow, and keep as much of the small values as f16
// can. The sums are scaled back before the epilogue.

// Gives the scale's exponent. The bound keeps the scale itself finite.
fn shift_for(largest: u32) -> i32 {
  return min(14 + 127 - i32(largest >> 23u), 126);
}

fn scale_for(largest: u32) -> f32 {
  return bitcast<f32>(u32(shift_for(largest) + 127) << 23u);
}

struct Halves {
  high: vec2u,
  low: vec2u,
}

fn split(values: vec4f) -> Halves {
  // This rounds to f16's 11 bits on the integers, since a compiler may drop a cast there and back.
  let high = bitcast<vec4f>((bitcast<vec4u>(values) + 0x1000u) & vec4u(0xffffe000u));
  return Halves(bitcast<vec2u>(vec4h(high)), bitcast<vec2u>(vec4h(values - high)));
}
