// As prefetch/across_steps, but it leaves from within the last step.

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
