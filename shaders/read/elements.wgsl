// Reads elements of X_BITS bits: floats at 32 and 16, and integers below.

const X_PER_WORD = 32u / X_BITS;

// Gives four floats of 16 bits. A bf16 is the upper half of an f32.
fn x_widen(words: vec2u) -> vec4f {
  if (X_IS_BF16) {
    return bitcast<vec4f>((words.xxyy << vec4u(16u, 0u, 16u, 0u)) & vec4u(0xffff0000u));
  }
  return from_halves(words);
}

// `position` is the element's index within the word.
fn x_decode(word: u32, position: u32) -> f32 {
  let bits = word >> (position * X_BITS);
  if (X_BITS == 32u) {
    return bitcast<f32>(bits);
  }
  if (X_BITS == 16u) {
    return x_widen(vec2u(bits)).x;
  }
  if (X_IS_SIGNED) {
    return f32(bitcast<i32>(bits << 24u) >> 24u);
  }
  return f32(bits & (0xffffffffu >> (32u - X_BITS)));
}

fn x_value(index: u32) -> f32 {
  return x_decode(x_word(index / X_PER_WORD), index % X_PER_WORD);
}
