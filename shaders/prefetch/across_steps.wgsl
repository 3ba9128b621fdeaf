// Each step of the main loop ends with the reads for the step after the next, as soon as their
// registers are free. That keeps the cache busier, at the price of fetching tiles that are never
// used. A branch round the reads would make a driver copy their registers, and so wait for them.

fn sum_staged_tiles(begin: u32, tiles: u32, thread: u32, share: Share, sums: ptr<function, Block>) {
  prefetch_tiles(thread, begin);
  for (var step = 0u; step < tiles; step++) {
    workgroupBarrier();
    multiply_tiles(share, sums);
    workgroupBarrier();
    stage_tiles(thread);
    prefetch_tiles(thread, begin + (step + 1u) * TILE_K);
  }
  workgroupBarrier();
}
