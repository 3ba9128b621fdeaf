// This is prefetch/across_steps with a `break` in the last step. The loop's bound is then a
// constant, so Dawn omits its guard against infinite loops.

fn sum_staged_tiles(begin: u32, tiles: u32, thread: u32, share: Share, sums: ptr<function, Block>) {
  prefetch_tiles(thread, begin);
  for (var step = 1u; step < 0x7fffffffu; step++) {
    workgroupBarrier();
    multiply_tiles(share, sums);
    workgroupBarrier();
    if (step >= tiles) {
      break;
    }
    stage_tiles(thread);
    prefetch_tiles(thread, begin + step * TILE_K);
  }
}
