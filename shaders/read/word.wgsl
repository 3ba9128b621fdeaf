// Reads a binding of u32.

fn x_word(word: u32) -> u32 {
  return x_data[min(word, x_last())];
}
