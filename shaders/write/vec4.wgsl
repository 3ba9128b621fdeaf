// `out_store` stores the first `count` of OUT_RUN neighbours along n, whose bits are packed into the
// first words. Here they have 32 bits, are contiguous and aligned, and there are always four.

fn out_store(index: u32, count: u32, words: vec4u) {
  out_data[index / 4u] = words;
}
