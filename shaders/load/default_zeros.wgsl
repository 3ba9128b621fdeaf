// Stands in for zero points that are not given. Each is then the middle of the codes' range.

const ZEROS_BITS = X_BITS;
const ZEROS_PER_WORD = 1u;

fn zeros_index(place: Place, row: u32, column: u32) -> u32 {
  return 0u;
}

fn zeros_word(word: u32) -> u32 {
  return 0u;
}

fn zeros_decode(word: u32, position: u32) -> f32 {
  return f32(1u << (X_BITS - 1u));
}
