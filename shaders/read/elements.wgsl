// Reads elements of X_BITS bits: floats at 32 and 16, codes at 8 and 4.

const X_PER_WORD = 32u / X_BITS;

// `position` is the element's index within the word.
fn x_decode(word: u32, position: u32) -> f32 {
  let bits = word >> (position * X_BITS);
  if (X_BITS == 32u) {
    return bitcast<f32>(bits);
  }
  if (X_BITS == 16u) {
    return unpack2x16float(bits).x;
  }
  return f32(bits & (0xffffffffu >> (32u - X_BITS)));
}

fn x_value(index: u32) -> f32 {
  return x_decode(x_word(index / X_PER_WORD), index % X_PER_WORD);
}
