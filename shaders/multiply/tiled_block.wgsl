// Multiplies tiles of floats into the accumulators of multiply/thread_block.

fn multiply_step(share: Share, k: u32, sums: ptr<function, Block>) {
  var a: array<A_Group, GROUPS_M>;
  var b: array<B_Group, GROUPS_N>;
  // @unroll
  for (var i = 0u; i < GROUPS_M; i++) {
    a[i] = a_tile[k % TILE_K * A_PITCH + i * THREADS_M + share.x % THREADS_M];
  }
  // @unroll
  for (var j = 0u; j < GROUPS_N; j++) {
    b[j] = b_tile[k % TILE_K * B_PITCH + j * THREADS_N + share.y % THREADS_N];
  }
  // @unroll
  for (var i = 0u; i < BLOCK_M; i++) {
    // @unroll
    for (var j = 0u; j < BLOCK_N; j++) {
      (*sums)[i][j] = fma(a[i / A_GROUP][i % A_GROUP], b[j / B_GROUP][j % B_GROUP], (*sums)[i][j]);
    }
  }
}

// The driver must not be able to tell that `zero` is 0, and so cannot unroll this. The bound is a
// constant, so Dawn omits its guard against infinite loops.
fn multiply_rolled(share: Share, zero: u32, sums: ptr<function, Block>) {
  for (var k = 0u; k < 0x7fffffffu; k++) {
    multiply_step(share, k, sums);
    if (k == TILE_K - 1u + zero) {
      break;
    }
  }
}

fn multiply_tiles(share: Share, sums: ptr<function, Block>) {
  // @unroll if UNROLL_K
  for (var k = 0u; k < TILE_K; k++) {
    multiply_step(share, k, sums);
  }
}
