// Reads an input that shares its binding with an output written by write/atomic.

fn x_word(word: u32) -> u32 {
  return atomicLoad(&x_data[min(word, x_last())]);
}
