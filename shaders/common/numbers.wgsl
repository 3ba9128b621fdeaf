// f16 values are kept as packed bits, so that they need no `shader-f16`.

fn from_halves(words: vec2u) -> vec4f {
  return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}

// The values must lie within f16's range.
fn to_halves(values: vec4f) -> vec2u {
  return vec2u(pack2x16float(values.xy), pack2x16float(values.zw));
}

// This tests the bits, since a compiler may assume that no float is a NaN and fold `values !=
// values`.
fn is_nan(values: vec4f) -> vec4<bool> {
  return (bitcast<vec4u>(values) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
}

// Zeroes all but the first `count` values. Multiplying by zero would let a NaN through.
fn keep_first(values: vec4f, count: i32) -> vec4f {
  return select(vec4f(), values, vec4i(0, 1, 2, 3) < vec4i(count));
}

// The same, for the bits of eight f16 values.
fn keep_first_halves(words: vec4u, count: i32) -> vec4u {
  let low = select(vec4u(), vec4u(0xffffu), vec4i(0, 2, 4, 6) < vec4i(count));
  let high = select(vec4u(), vec4u(0xffff0000u), vec4i(1, 3, 5, 7) < vec4i(count));
  return words & (low | high);
}

// And for sixteen bytes.
fn keep_first_bytes(words: vec4u, count: i32) -> vec4u {
  let kept = vec4u(clamp(count - vec4i(0, 4, 8, 12), vec4i(0), vec4i(4)));
  return words & select(~(vec4u(0xffffffffu) << (kept % 4u * 8u)), vec4u(0xffffffffu), kept == vec4u(4u));
}

// A byte times this is that byte four times over.
const EACH_BYTE = 0x01010101u;

// An element of an operand. One that is not `inside` is a convolution's padding, and reads as 0.
struct Address {
  index: u32,
  inside: bool,
}
