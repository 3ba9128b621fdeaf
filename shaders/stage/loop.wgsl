// The main loop of every core that works from tiles in workgroup memory. While the core's
// `multiply_tiles` works on one pair of tiles, the next pair is prefetched into registers.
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

fn sum_over_k(tile: Tile, thread: u32, share: Share, sums: ptr<function, Block>) {
  a_begin(tile.place, tile.row, thread);
  b_begin(tile.place, tile.column, thread);

  // The residue tile, which is the last along k and may be partial, goes first. That keeps its
  // masks out of the main loop.
  let begin = tile.place.k_begin;
  // No workgroup has this number. Knowing the depth of a ragged k, NVIDIA's compiler can make a loop
  // that shifts 16-bit operands a quarter slower.
  const HIDES_DEPTH = K_RAGGED && !(A_STARTS_ON_WORDS && B_STARTS_ON_WORDS);
  let depth = tile.place.k_end - begin + u32(HIDES_DEPTH && first_workgroup() == 0xffffffffu);
  let tiles = max(ceil_div(depth, TILE_K), 1u);
  let last = (tiles - 1u) * TILE_K;
  prefetch_tiles(thread, begin + last);
  a_stage(thread, K_RAGGED, depth - last);
  b_stage(thread, K_RAGGED, depth - last);
  sum_staged_tiles(begin, tiles, thread, share, sums);
}
