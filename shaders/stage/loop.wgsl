// The main loop over stage/tiles. A fragment of prefetch/ provides its steps.

fn sum_over_k(tile: Tile, thread: u32, share: Share, sums: ptr<function, Block>) {
  a_begin(tile.place, tile.row, thread);
  b_begin(tile.place, tile.column, thread);

  // The residue tile, which is the last along k and may be partial, goes first. That keeps its
  // masks out of the main loop.
  let begin = tile.place.k_begin;
  let depth = tile.place.k_end - begin;
  let tiles = max(ceil_div(depth, TILE_K), 1u);
  let last = (tiles - 1u) * TILE_K;
  prefetch_tiles(thread, begin + last);
  a_stage(thread, K_RAGGED, depth - last);
  b_stage(thread, K_RAGGED, depth - last);
  sum_staged_tiles(begin, tiles, thread, share, sums);
}
