// Takes the place of stage/loop where a workgroup's steps are too short to hide a read from device
// memory. AHEAD pairs of tiles are always on their way, in a queue of registers.

var<private> a_queue: array<array<array<A_Run, A_STACK>, A_TURNS>, AHEAD>;
var<private> b_queue: array<array<array<B_Run, B_STACK>, B_TURNS>, AHEAD>;

fn enqueue(entry: u32, thread: u32, k: u32) {
  prefetch_tiles(thread, k);
  a_queue[entry] = a_runs;
  b_queue[entry] = b_runs;
}

fn sum_over_k(tile: Tile, thread: u32, share: Share, sums: ptr<function, Block>) {
  a_begin(tile.place, tile.row, thread);
  b_begin(tile.place, tile.column, thread);
  let begin = tile.place.k_begin;
  let depth = tile.place.k_end - begin;
  // Past the end, the last tile is fetched again, from the cache. A branch round the reads would make
  // a driver wait for them.
  let last = (max(ceil_div(depth, TILE_K), 1u) - 1u) * TILE_K;
  // @unroll
  for (var entry = 0u; entry < AHEAD; entry++) {
    enqueue(entry, thread, begin + min(entry * TILE_K, last));
  }
  for (var round = 0u; round <= last / (AHEAD * TILE_K); round++) {
    // @unroll
    for (var entry = 0u; entry < AHEAD; entry++) {
      let k = (round * AHEAD + entry) * TILE_K;
      a_runs = a_queue[entry];
      b_runs = b_queue[entry];
      if (k <= last) {
        a_stage(thread, K_RAGGED, min(depth - k, TILE_K));
        b_stage(thread, K_RAGGED, min(depth - k, TILE_K));
      }
      enqueue(entry, thread, begin + min(k + AHEAD * TILE_K, last));
      workgroupBarrier();
      if (k <= last) {
        multiply_tiles(share, sums);
      }
      workgroupBarrier();
    }
  }
}
