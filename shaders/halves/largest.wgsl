// Gives the bits of a line's largest magnitude.
fn x_largest(place: Place, outer: u32) -> u32 {
  return x_max_word(x_max_index(place, outer, outer));
}
