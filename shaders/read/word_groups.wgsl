// Reads two or four words from a binding that holds single words.

fn x_two_words(word: u32) -> vec2u {
  return vec2u(x_word(word), x_word(word + 1u));
}

fn x_four_words(word: u32) -> vec4u {
  return vec4u(x_two_words(word), x_two_words(word + 2u));
}
