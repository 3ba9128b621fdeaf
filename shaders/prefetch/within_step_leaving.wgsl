// This is prefetch/within_step with a `break` in the last step. The loop's bound is then a
// constant, so Dawn omits its guard against infinite loops.

fn sum_staged_tiles(begin: u32, tiles: u32, thread: u32, share: Share, sums: ptr<function, Block>) {
  for (var step = 0u; step < 0x7fffffffu; step++) {
    let more = step + 1u < tiles;
    if (more) {
      prefetch_tiles(thread, begin + step * TILE_K);
    }
    workgroupBarrier();
    multiply_tiles(share, sums);
    workgroupBarrier();
    if (!more) {
      break;
    }
    stage_tiles(thread);
  }
}
