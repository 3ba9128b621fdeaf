// Matrix loads and stores in the syntax that Dawn has had since August 2026. The array may be of
// any type, so tiles move 16 bytes at a time, and the sums reuse their memory.

var<workgroup> vectors: array<vec4u, max(TILE_VECTORS, ROUND_ROWS * ROUND_PITCH / SUMS_PER_VECTOR)>;

fn put_vector(offset: u32, bits: vec4u) {
  vectors[offset] = bits;
}

fn load_left(offset: u32) -> Left {
  if (A_ALONG_K) {
    return subgroupMatrixLoad<Left, row_major>(&vectors, offset, A_PITCH);
  }
  return subgroupMatrixLoad<Left, col_major>(&vectors, offset, A_PITCH);
}

fn load_right(offset: u32) -> Right {
  if (B_ALONG_K) {
    return subgroupMatrixLoad<Right, col_major>(&vectors, offset, B_PITCH);
  }
  return subgroupMatrixLoad<Right, row_major>(&vectors, offset, B_PITCH);
}

// These two count single sums.
fn store_sums(offset: u32, matrix: Sums) {
  subgroupMatrixStore<row_major>(&vectors, offset / SUMS_PER_VECTOR, matrix,
                                 ROUND_PITCH / SUMS_PER_VECTOR);
}

fn sum_quad(offset: u32) -> vec4f {
  let bits = vectors[offset / SUMS_PER_VECTOR];
  if (SUMS_PER_VECTOR == 4u) {
    return bitcast<vec4f>(bits);
  }
  return from_halves(select(bits.xy, bits.zw, offset % 8u != 0u));
}
