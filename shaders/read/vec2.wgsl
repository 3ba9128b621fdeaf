// Reads 32-bit words from a binding of vec2u. Each group of words starts on an even one.

fn x_two_words(word: u32) -> vec2u {
  return x_data[min(word / 2u, x_last())];
}

fn x_four_words(word: u32) -> vec4u {
  return vec4u(x_two_words(word), x_two_words(word + 2u));
}

fn x_word(word: u32) -> u32 {
  let two = x_two_words(word);
  return select(two.x, two.y, word % 2u != 0u);
}
