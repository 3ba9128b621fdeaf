// The functions of matrix/current for Direct3D 12, where a matrix must start on a multiple of 128
// bytes. The tiles and the accumulators lie in strips one matrix wide, as stage/put_strips
// describes. A matrix has a multiple of 8 lines, each of whole vectors, so every matrix is aligned.

const SUMS_PITCH = B_MATRIX / SUMS_PER_VECTOR;

var<workgroup> vectors: array<vec4u, max(TILE_VECTORS, ROUND_ROWS * B_TILE / SUMS_PER_VECTOR)>;

fn load_left(share: Share, i: u32, step: u32) -> Left {
  let offset = (i % MATRICES_M * SUBGROUPS_M + share.row % SUBGROUPS_M) * A_STRIP_OUTER_STEP +
               step % STEPS * A_STRIP_K_STEP;
  if (A_ALONG_K) {
    return subgroupMatrixLoad<Left, row_major>(&vectors, offset, A_STRIP_PITCH);
  }
  return subgroupMatrixLoad<Left, col_major>(&vectors, offset, A_STRIP_PITCH);
}

fn load_right(share: Share, j: u32, step: u32) -> Right {
  let offset = (share.column % SUBGROUPS_N * MATRICES_N + j % MATRICES_N) * B_STRIP_OUTER_STEP +
               (B_TILE_START + step % STEPS * B_STRIP_K_STEP);
  if (B_ALONG_K) {
    return subgroupMatrixLoad<Right, col_major>(&vectors, offset, B_STRIP_PITCH);
  }
  return subgroupMatrixLoad<Right, row_major>(&vectors, offset, B_STRIP_PITCH);
}

fn store_sums(share: Share, j: u32, matrix: Sums) {
  let strip = share.column % SUBGROUPS_N * MATRICES_N + j % MATRICES_N;
  let offset = (strip * ROUND_ROWS + share.row % SUBGROUP_ROWS * A_MATRIX) * SUMS_PITCH;
  subgroupMatrixStore<row_major>(&vectors, offset, matrix, SUMS_PITCH);
}

// `offset` counts single accumulators, as if they lay in rows of ROUND_PITCH.
fn sum_quad(offset: u32) -> vec4f {
  let column = offset % ROUND_PITCH;
  let line = column / B_MATRIX * ROUND_ROWS + offset / ROUND_PITCH;
  let bits = vectors[line * SUMS_PITCH + column % B_MATRIX / SUMS_PER_VECTOR];
  if (SUMS_PER_VECTOR == 4u) {
    return bitcast<vec4f>(bits);
  }
  return from_halves(select(bits.xy, bits.zw, column % 8u == 4u));
}
