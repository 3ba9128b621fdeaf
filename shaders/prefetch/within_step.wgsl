// Each step of the main loop prefetches the next tiles into registers, multiplies the present ones,
// and then stores the next ones in workgroup memory. The reads stand in a branch, as a driver would
// otherwise sink them to where they are used.

fn sum_staged_tiles(begin: u32, tiles: u32, thread: u32, share: Share, sums: ptr<function, Block>) {
  for (var step = 0u; step < tiles; step++) {
    let more = step + 1u < tiles;
    if (more) {
      prefetch_tiles(thread, begin + step * TILE_K);
    }
    workgroupBarrier();
    multiply_tiles(share, sums);
    workgroupBarrier();
    if (more) {
      stage_tiles(thread);
    }
  }
}
