// This is prefetch/within_step for multiply/tiled_block on GPUs with few registers.
//
// Left alone, Mesa unrolls the loop over a tile's k, and on Intel then keeps every accumulator
// twice. It also hoists each loop-invariant address into a register. `zero` prevents both, because
// the compiler cannot tell its value, and it seems to change with the step.

fn sum_staged_tiles(begin: u32, tiles: u32, thread: u32, share: Share, sums: ptr<function, Block>) {
  for (var step = 0u; step < tiles; step++) {
    let zero = step >> 31u;
    let more = step + 1u < tiles;
    if (more) {
      prefetch_tiles(thread + zero, begin + step * TILE_K);
    }
    workgroupBarrier();
    multiply_rolled(share, zero, sums);
    workgroupBarrier();
    if (more) {
      stage_tiles(thread + zero);
    }
  }
}
