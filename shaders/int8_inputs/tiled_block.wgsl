// Multiplies tiles of bytes into the f32 accumulators of multiply/thread_block. The dot product of
// each GROUP steps of k is exact, and is then scaled by the steps of its row and its column.

const GROUP_VECTORS = GROUP / 16u;

fn multiply_group(share: Share, group: u32, sums: ptr<function, Block>) {
  const GROUPS = TILE_K / GROUP;
  var b: array<array<vec4u, GROUP_VECTORS>, BLOCK_N>;
  var of_b: array<vec2f, BLOCK_N>;
  // @unroll
  for (var j = 0u; j < BLOCK_N; j++) {
    let slot = j % 4u * B_QUARTER + j / 4u * THREADS_N + share.y % THREADS_N;
    // @unroll
    for (var v = 0u; v < GROUP_VECTORS; v++) {
      b[j][v] = b_tile[(group % GROUPS * GROUP_VECTORS + v) * B_PITCH + slot];
    }
    of_b[j] = b_scalings[group % GROUPS * B_PITCH + slot];
  }
  // @unroll
  for (var i = 0u; i < BLOCK_M; i++) {
    let slot = i % 4u * A_QUARTER + i / 4u * THREADS_M + share.x % THREADS_M;
    var dots = array<i32, BLOCK_N>();
    // @unroll
    for (var v = 0u; v < GROUP_VECTORS; v++) {
      let a = a_tile[(group % GROUPS * GROUP_VECTORS + v) * A_PITCH + slot];
      // @unroll
      for (var j = 0u; j < BLOCK_N; j++) {
        dots[j] = dot16(a, b[j][v], dots[j]);
      }
    }
    let of_a = a_scalings[group % GROUPS * A_PITCH + slot];
    // @unroll
    for (var j = 0u; j < BLOCK_N; j++) {
      (*sums)[i][j] = fma(f32(dots[j]) * of_b[j].x, of_a.x, (*sums)[i][j]);
      if (B_HAS_MINIMUMS) {
        (*sums)[i][j] = fma(-of_b[j].y, of_a.y, (*sums)[i][j]);
      }
    }
  }
}

fn multiply_tiles(share: Share, sums: ptr<function, Block>) {
  // @unroll if UNROLL_K
  for (var group = 0u; group < TILE_K / GROUP; group++) {
    multiply_group(share, group, sums);
  }
}
