// Writes contiguous values in groups of 8 bytes: four of 16 bits, or two of 32.

fn out_store(index: u32, count: u32, words: vec4u) {
  if (OUT_BITS == 16u) {
    out_data[index / 4u] = words.xy;
    return;
  }
  out_data[index / 2u] = words.xy;
  if (OUT_RUN > 2u && count > 2u) {
    out_data[index / 2u + 1u] = words.zw;
  }
}
