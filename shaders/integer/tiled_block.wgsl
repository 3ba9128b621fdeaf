// Multiplies tiles of stage/dot_tile into the integer accumulators of multiply/thread_block.

fn multiply_step(share: Share, step: u32, sums: ptr<function, Block>) {
  var b: array<vec4u, BLOCK_N>;
  // @unroll
  for (var j = 0u; j < BLOCK_N; j++) {
    b[j] = b_tile[step % B_LINE_VECTORS * B_PITCH + j % 4u * B_QUARTER + j / 4u * THREADS_N + share.y % THREADS_N];
  }
  // @unroll
  for (var i = 0u; i < BLOCK_M; i++) {
    let a = a_tile[step % A_LINE_VECTORS * A_PITCH + i % 4u * A_QUARTER + i / 4u * THREADS_M + share.x % THREADS_M];
    // @unroll
    for (var j = 0u; j < BLOCK_N; j++) {
      (*sums)[i][j] = dot16(a, b[j], (*sums)[i][j]);
    }
  }
}

fn multiply_tiles(share: Share, sums: ptr<function, Block>) {
  sum_lines(share.x * THREADS_N + share.y);
  // @unroll if UNROLL_K
  for (var step = 0u; step < TILE_K / 16u; step++) {
    multiply_step(share, step, sums);
  }
}
