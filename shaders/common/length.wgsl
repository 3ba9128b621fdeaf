// The length of one loop, read from a buffer.

// `most` is the extent that was planned, so no length can lead outside it.
fn within_length(most: u32) -> u32 {
  let whole = length_word(length_offset()) / LENGTH_MULTIPLE * LENGTH_MULTIPLE;
  return min(whole - min(position_offset(), whole), most);
}

// Shares a k of any length among the slices, in whole steps of the mainloop.
fn even_slice(step: u32) -> u32 {
  return ceil_div(size_k(), slices() * step) * step;
}
