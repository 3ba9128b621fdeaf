// Moves both operands' tiles, for every core that works from workgroup memory. While the core's
// `multiply_tiles` works on one pair of tiles, later pairs are prefetched into registers.
//
// Dawn checks each index into workgroup memory unless it can prove it in range without looking
// outside the function. So the functions that touch a tile compute their own indices, and a
// redundant `%` proves each in range, so that Dawn drops its bounds check. A check costs registers,
// and makes a matrix load fetch single elements.

fn prefetch_tiles(thread: u32, k: u32) {
  a_prefetch(thread, k);
  b_prefetch(thread, k);
}

fn stage_tiles(thread: u32) {
  a_stage(thread, false, TILE_K);
  b_stage(thread, false, TILE_K);
}
