// Matrix loads and stores in the syntax that Dawn has had since August 2026. The array may be of
// any type, so tiles move 16 bytes at a time, and the epilogue reuses their memory for the
// accumulators.

var<workgroup> vectors: array<vec4u, max(TILE_VECTORS, ROUND_ROWS * ROUND_PITCH / SUMS_PER_VECTOR)>;
// Loads the subgroup's `i`th matrix along m, at one step along k.
fn load_left(share: Share, i: u32, step: u32) -> Left {
  let offset = share.row % SUBGROUPS_M * A_OUTER_STEP +
               (i % MATRICES_M * SUBGROUPS_M * A_OUTER_STEP + step % (PLANES * STEPS) * A_K_STEP);
  if (A_ALONG_K) {
    return subgroupMatrixLoad<Left, row_major>(&vectors, offset, A_PITCH);
  }
  return subgroupMatrixLoad<Left, col_major>(&vectors, offset, A_PITCH);
}

fn load_right(share: Share, j: u32, step: u32) -> Right {
  let offset = share.column % SUBGROUPS_N * MATRICES_N * B_OUTER_STEP +
               (B_TILE_START + j % MATRICES_N * B_OUTER_STEP + step % (PLANES * STEPS) * B_K_STEP);
  if (B_ALONG_K) {
    return subgroupMatrixLoad<Right, col_major>(&vectors, offset, B_PITCH);
  }
  return subgroupMatrixLoad<Right, row_major>(&vectors, offset, B_PITCH);
}

fn store_sums(share: Share, j: u32, matrix: Sums) {
  const PITCH = ROUND_PITCH / SUMS_PER_VECTOR;
  let offset = share.row % SUBGROUP_ROWS * A_MATRIX * PITCH +
               (share.column % SUBGROUPS_N * MATRICES_N + j % MATRICES_N) * (B_MATRIX / SUMS_PER_VECTOR);
  subgroupMatrixStore<row_major>(&vectors, offset, matrix, PITCH);
}

// `offset` counts single accumulators, not vectors.
fn sum_quad(offset: u32) -> vec4<Total> {
  let bits = vectors[offset / SUMS_PER_VECTOR];
  if (SUMS_PER_VECTOR == 4u) {
    return bitcast<vec4<Total>>(bits);
  }
  return vec4<Total>(from_halves(select(bits.xy, bits.zw, offset % 8u != 0u)));
}
