// Reads 32-bit words from a binding of vec4u. Each group of words is aligned to its own size.
//
// Every read/ fragment clamps its index to the binding. So a tile may hang over an edge and read
// anything there: rows and columns past the end are never stored, and k past the end is masked.

fn x_four_words(word: u32) -> vec4u {
  return x_data[min(word / 4u, x_last())];
}

fn x_two_words(word: u32) -> vec2u {
  let four = x_four_words(word);
  return select(four.xy, four.zw, word % 4u != 0u);
}

fn x_word(word: u32) -> u32 {
  let two = x_two_words(word & ~1u);
  return select(two.x, two.y, word % 2u != 0u);
}
